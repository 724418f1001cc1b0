// The archive's data: rows that arrive in parts, newest first, and each run's outline on demand.
AgentScope.openArchive = (root) => {
  "use strict";
  const { load } = AgentScope;
  const sources = JSON.parse(root.dataset.sources);
  const changedIn = new Map();
  let updates = 0;

  function reportFailure() {
    root.querySelector("#ix-error").hidden = false;
  }

  async function loadParts(paths) {
    const parts = await Promise.all(paths.map((path) => load(sources.base + path).catch(reportFailure)));
    return parts.filter(Boolean).flat();
  }

  // Calls `onRows` when the newest rows are there, and again when any others are.
  async function loadRows(onRows) {
    const [newest, ...older] = sources.parts;
    for (const paths of older.length ? [[newest], sources.parts] : [[newest]]) {
      const rows = await loadParts(paths);
      if (updates) return;
      Object.assign(archive, { rows, loaded: paths.length === sources.parts.length });
      onRows?.();
    }
  }

  // Under `serve`, the page is told of new data. A row that has not changed stays the same object.
  function followUpdates(onUpdate) {
    root.addEventListener("agentscope:sources", async ({ detail }) => {
      const update = ++updates;
      root.querySelector("#ix-error").hidden = true;
      const fresh = await loadParts(detail.parts);
      if (update !== updates) return;
      const known = new Map(archive.rows.map((row) => [row.id, row]));
      const rows = fresh.map((row) => {
        const before = known.get(row.id);
        if (before && (before === row || JSON.stringify(before) === JSON.stringify(row))) return before;
        if (before) changedIn.set(row.id, update);
        return row;
      });
      Object.assign(archive, { arriving: false, ...detail, rows, loaded: true });
      onUpdate();
    });
  }

  async function outline(runId) {
    const version = changedIn.has(runId) ? `?v=${changedIn.get(runId)}` : "";
    const data = await load(`${sources.base}${runId}/outline.js${version}`);
    const steps = data.steps.map(([id, kind, label, outcome, digest, result, detail], place) => {
      return { id, kind, label, outcome, digest, result, detail, number: place + 1 };
    });
    return { ...data, steps };
  }

  function runUrl(runId, step, query) {
    return `${sources.base}${runId}/index.html${query ? `?search=${encodeURIComponent(query)}` : ""}${step ? `#${step}` : ""}`;
  }

  const archive = { ...sources, rows: [], loaded: false, loadRows, followUpdates, outline, runUrl, reportFailure };
  return archive;
};
