// Starts the run that the page came with. Whoever puts in another calls `startRun` for it.
{
  /** @type {(HTMLElement & { started?: unknown }) | null} */
  const root = document.querySelector(".as-run");
  if (root) root.started = AgentScope.startRun(root);
}
