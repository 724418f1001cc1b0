// Two runs side by side. Each is { row, outline, estimate, url(step) }.
AgentScope.drawComparison = (() => {
  "use strict";
  const { el, format, align, fileEvidence } = AgentScope;
  const LINES_SHOWN = 12;
  const CALLS_SHOWN = 20;
  const muted = (text) => el("span", { class: "as-muted" }, text);
  const section = (name, ...children) =>
    el("section", { class: "as-panel", id: `cmp-${name.toLowerCase()}` }, el("h2", null, name), ...children);

  const FACTS = [
    ["Agent", ({ row }) => row.agent, String],
    ["Model", ({ row }) => row.model, String],
    ["Branch", ({ row }) => row.branch, String],
    ["Started", ({ row }) => row.start, AgentScope.moment],
    ["Duration", ({ row }) => row.duration, (_, { row }) => row.duration_text],
    ["Steps", ({ outline }) => outline.steps.length, format.number],
    ["Commands", ({ outline }) => outline.commands, format.number],
    ["Tokens in", ({ outline }) => outline.tokens.input, format.compact],
    ["Tokens out", ({ outline }) => outline.tokens.output, format.compact],
    ["Cost", ({ row }) => row.cost, (_, { row, estimate }) => (row.cost_estimated ? `${row.cost_text} (${estimate})` : row.cost_text)],
  ];

  // `list` with the first of its items, and a button that adds the others.
  function folded(list, items, draw, shown = LINES_SHOWN) {
    const limit = items.length > shown + 3 ? shown : items.length;
    list.append(...items.slice(0, limit).map(draw));
    const onclick = ({ target }) => (list.append(...items.slice(limit).map(draw)), target.remove());
    return (
      limit < items.length &&
      el("button", { type: "button", class: "ix-link", onclick }, `Show ${format.number(items.length - limit)} more`)
    );
  }

  function table(headings, items, draw, shown) {
    const body = el("tbody");
    const head = el(
      "thead",
      null,
      el(
        "tr",
        null,
        headings.map((text) => el("th", { scope: "col" }, text)),
      ),
    );
    return [el("table", { class: "cmp-table" }, head, body), folded(body, items, draw, shown)];
  }

  const line = (name, cells) =>
    el(
      "tr",
      null,
      el("th", { scope: "row" }, name),
      cells.map((content) => el("td", null, content)),
    );

  function facts(runs) {
    return table(["Measure", "A", "B"], FACTS, ([name, valueOf, write]) => {
      const [a, b] = runs.map(valueOf);
      const differs = typeof a === "number" && typeof b === "number" && a > 0 && a !== b;
      const change = differs && muted(` ${format.change(b / a - 1)}`);
      const text = (value, run) => (value == null ? muted("not recorded") : write(value, run));
      return line(name, [text(a, runs[0]), [text(b, runs[1]), change]]);
    });
  }

  function findings(runs) {
    const rules = [...new Set(runs.flatMap(({ outline }) => outline.findings.map((found) => found.rule)))];
    if (!rules.length) return muted("Neither run has a finding.");
    const cell = (run, rule) => {
      const held = run.outline.findings.filter((found) => found.rule === rule);
      const draw = (found) =>
        el(
          "a",
          { class: `cmp-line ix-rule is-${found.severity}`, href: run.url(found.steps[0]) },
          el("span", null, format.sentence(found.message)),
        );
      return held.length ? held.map(draw) : muted("none");
    };
    return table(["Rule", "A", "B"], rules, (rule) =>
      line(
        rule,
        runs.map((run) => cell(run, rule)),
      ),
    );
  }

  function files(runs) {
    const changed = runs.map(({ outline }) => new Map(outline.files.map((file) => [file.path, file])));
    const paths = [...new Set(changed.flatMap((byPath) => [...byPath.keys()]))].sort();
    if (!paths.length) return muted("Neither run changed a file.");
    const inBoth = (path) => changed.every((byPath) => byPath.has(path));
    const cell = (run, file) => {
      if (!file) return muted("not changed");
      return [
        el("a", { href: run.url(file.last_edit) }, el("code", null, file.size)),
        " ",
        fileEvidence(file, run.url),
      ];
    };
    return table(
      ["Path", "A", "B"],
      paths.sort((a, b) => inBoth(b) - inBoth(a)),
      (path) => {
        const name = el("a", { href: `index.html?file=${encodeURIComponent(path)}` }, el("code", null, path));
        return line(
          name,
          runs.map((run, side) => cell(run, changed[side].get(path))),
        );
      },
    );
  }

  function checks(runs) {
    const byCommand = runs.map(({ outline }) => new Map(outline.checks.map((check) => [check.command, check])));
    const commands = [...new Set(byCommand.flatMap((groups) => [...groups.keys()]))];
    if (!commands.length) return muted("Neither run ran a check.");
    const cell = (run, check) => {
      if (!check) return muted("not run");
      const outcome = el("a", { class: `ix-rule is-${check.tone}`, href: run.url(check.step) }, check.outcome);
      return [outcome, check.tries && muted(` ${check.tries}`)];
    };
    return table(["Command", "A", "B"], commands, (command) =>
      line(
        el("code", null, command),
        runs.map((run, side) => cell(run, byCommand[side].get(command))),
      ),
    );
  }

  function call(run, step) {
    if (!step) return "";
    const tone = { passed: "passed", unknown: "unknown", pending: "unknown" }[step.outcome] ?? "failed";
    const outcome = step.outcome !== "ok" && el("span", { class: `ix-rule is-${tone}` }, step.outcome);
    const link = el(
      "a",
      { class: "cmp-call", href: run.url(step.id) },
      muted(`${step.number} ${step.kind}`),
      el("code", { title: step.label }, step.label),
      outcome,
    );
    return [link, step.detail && el("small", { class: "cmp-detail" }, step.detail)];
  }

  function divergence(pairs, calls) {
    const shared = pairs.findIndex((pair) => !pair.same);
    if (!pairs.length) return "Neither run called a tool.";
    if (shared < 0) return `Both runs made the same ${format.count(pairs.length, "tool call")}.`;
    const [a, b] = calls.map((own, side) =>
      own[shared] ? `${"AB"[side]} goes on at step ${own[shared].number}` : `${"AB"[side]} makes no more`,
    );
    return shared
      ? `The runs diverge after ${format.count(shared, "shared tool call")}: ${a}, ${b}.`
      : "The runs diverge at their first tool call.";
  }

  function steps(runs) {
    const calls = runs.map(({ outline }) => outline.steps.filter((step) => step.outcome));
    const pairs = align(...calls);
    const first = pairs.findIndex((pair) => !pair.same);
    const draw = ({ a, b, same }) => {
      const sameLabel = a?.label === b?.label && (a.digest === b.digest ? "Different result" : "Different content");
      const name = same ? "Same" : !b ? "Only in A" : !a ? "Only in B" : sameLabel || "Different";
      return Object.assign(line(name, [call(runs[0], a), call(runs[1], b)]), {
        className: same ? "cmp-same" : "cmp-differs",
      });
    };
    // A long shared opening is folded, so that the divergence is in view.
    const start = first > LINES_SHOWN ? first - 3 : 0;
    const [lines, more] = table(["Tool call", "A", "B"], pairs.slice(start), draw, CALLS_SHOWN);
    const onclick = ({ target }) => (lines.tBodies[0].prepend(...pairs.slice(0, start).map(draw)), target.remove());
    const earlier =
      start > 0 &&
      el("button", { type: "button", class: "ix-link", onclick }, `Show ${format.count(start, "earlier call")}`);
    return [el("p", { id: "cmp-divergence" }, divergence(pairs, calls)), earlier, pairs.length > 0 && lines, more];
  }

  return (runs) => [
    section("Findings", findings(runs)),
    section("Checks", checks(runs)),
    section("Files", files(runs)),
    section("Steps", steps(runs)),
    section("Details", facts(runs)),
  ];
})();
