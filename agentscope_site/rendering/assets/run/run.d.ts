// The run page's data and parts, as far as the checked scripts use them.

/** Plain text, or a CSS class and text. */
type Piece = string | [string, string];

/** From `run_page/diffs.py`. A line's first piece is its sign. */
interface RecordedDiff {
  path: string;
  change: "add" | "update" | "delete" | "write";
  note: string;
  lines: [string, ...Piece[]][];
  byShell: boolean;
}

/** From `run_page/details.py`. `remarks`, `prose` and `facts` are HTML that our templates rendered. */
interface StepDetail {
  remarks?: string;
  prose?: string;
  diffs?: RecordedDiff[];
  blocks?: [string, Piece[]][];
  facts?: string;
}

interface DiffLine {
  sign: string;
  pieces: Piece[];
  text: string;
}

/** A start is the number of the hunk's first line on that side, or null where that is not known. */
interface Hunk {
  oldStart: number | null;
  newStart: number | null;
  heading: string;
  lines: DiffLine[];
}

interface NetChange {
  hunks: Hunk[];
  note: string;
  /** False where an edit found the file otherwise than the earlier ones had left it. */
  fits: boolean;
}

/** Where the reader is, beyond what the address says. */
interface RunPlace {
  busy: boolean;
  current: number;
  nearby: number[];
  open: number[];
  /** By path, the step whose edit is shown in Changes; 0 for the net change. */
  chosen: [string, number][];
}

interface RunPage {
  root: HTMLElement;
  data: { patch: string | null; files: { path: string; edits: number[] }[] };
  find(selector: string): HTMLElement;
  all(selector: string): HTMLElement[];
  loadFailed(): void;
}

interface Handover {
  save(): RunPlace;
  restore(place: RunPlace): Promise<void>;
}

interface RunParts {
  clock: { at(number: number): string };
  steps: {
    total: number;
    rows: Map<number, HTMLElement>;
    numberOf(row: Element): number;
    detailsOf(row: Element): HTMLDetailsElement | null;
    row(number: number): Promise<HTMLElement | undefined>;
    open(number: number): Promise<void>;
    detail(number: number): Promise<StepDetail | undefined>;
    enhance(container: Element): void;
  };
  views: { covered(): number; show(name: string, options?: { scroll: boolean }): Promise<void> };
  place: {
    reading(): { node: HTMLElement; number: number; isCurrent: boolean } | undefined;
    keepThrough(filter: () => Promise<void>, isClearing: boolean): Promise<void>;
    nearby(): number[];
  };
  filters: { active(): boolean; restore(): Promise<void> };
  replay: { current(): number; isPlaying(): boolean; resume(number: number): void };
  changes: { prepare(): void; chosen: Map<string, number>; showChosen(): Promise<unknown> };
}

interface AgentScopeGlobal {
  runParts: Record<string, (...given: never[]) => unknown>;
  startRun(root: HTMLElement, place?: RunPlace): Promise<{ place(): RunPlace | undefined; stop(): void }>;
  sharedItems(before: string[], after: string[]): [Set<number>, Set<number>];
  rangesOf(nodes: Text[], spans: [number, number][]): Range[];
  textNodes(container: Element): Text[];
  pieces: { text(pieces: Piece[]): string; draw(pieces: Piece[]): Child[] };
  diffs: { hunksOf(diff: RecordedDiff): Hunk[]; draw(hunks: Hunk[], ...caption: Child[]): HTMLElement };
  netChange(diffs: RecordedDiff[]): NetChange;
  stepDetail: {
    draw(detail: StepDetail): HTMLElement;
    traceText(detail: StepDetail): string;
    traceParts(row: Element): Element[];
  };
  reportFor(report: string, placeholder: string, address: string): string;
}
