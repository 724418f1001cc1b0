// Saves rows as a CSV file for a spreadsheet.
AgentScope.saveCsv = (() => {
  // Without this mark, Excel reads UTF-8 as the local code page.
  const BYTE_ORDER_MARK = "\ufeff";
  // A spreadsheet would run these as a formula, or turn them into a number or a date: the branch 1.10 into 1.1.
  const FORMULA = /^[\s\p{Cf}]*[=+\-@＝＋－＠]|^[\t\r\n]/u;
  const FIGURE = /^[\d\s.,:/%$-]+(e[+-]?\d+)?$/i;

  /** @param {string | null} value */
  function text(value) {
    if (!value) return "";
    const guard = FORMULA.test(value) || FIGURE.test(value) ? "'" : "";
    return `"${guard}${value.replaceAll('"', '""')}"`;
  }

  /** @type {Record<string, (row: Row, url: string) => string | number | boolean | null>} */
  const COLUMNS = {
    id: (row) => text(row.id),
    started: (row) => row.start,
    title: (row) => text(row.title),
    status: (row) => row.status,
    score: (row) => row.score,
    verified: (row) => row.verified,
    findings: (row) => text(row.rules.join(" ")),
    reason: (row) => text(row.reason),
    agent: (row) => text(row.agent),
    model: (row) => text(row.model),
    project: (row) => text(row.project),
    person: (row) => text(row.person),
    branch: (row) => text(row.branch),
    pull_request: (row) => row.pr,
    duration_s: (row) => row.duration,
    steps: (row) => row.steps,
    files: (row) => row.files.length,
    tokens: (row) => row.tokens,
    cost_usd: (row) => row.cost,
    cost_estimated: (row) => (row.cost == null ? null : row.cost_estimated),
    url: (_, url) => text(url),
  };

  return (rows, runUrl) => {
    const lines = rows.map((row) => {
      const url = new URL(runUrl(row.id), location.href).href;
      return Object.values(COLUMNS).map((cellOf) => cellOf(row, url));
    });
    const csv = [Object.keys(COLUMNS), ...lines].map((cells) => `${cells.join(",")}\r\n`);
    const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, ...csv], { type: "text/csv" }));
    AgentScope.el("a", { href, download: "runs.csv" }).click();
    URL.revokeObjectURL(href);
  };
})();
