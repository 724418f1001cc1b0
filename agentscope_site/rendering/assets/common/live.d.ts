// What the scripts of a served page share.
interface LiveState {
  page: string; // its path in the site
  version: string | null; // of that page; null if the site has none
  look: string; // of what all pages share
  traces: number;
  unread: number;
  failure: string | null;
}

type RunRoot = HTMLElement & { started?: ReturnType<AgentScopeGlobal["startRun"]> };

interface AgentScopeGlobal {
  droppedFiles(transfer: DataTransfer): Promise<File[]>;
  /** False if the reader is in the middle of something, and the page was left as it is. */
  swapRun(root: RunRoot, fresh: RunRoot): Promise<boolean>;
}
