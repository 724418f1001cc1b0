// The evidence graph. Columns are the steps that matter, in order; rows are agents, then files.
AgentScope.runParts.drawEvidence = async (page, steps, section) => {
  "use strict";
  const { el, svg } = AgentScope;
  const { data } = page;
  const ROW = 26;
  const LANE = 44;
  const SIGNS = { passed: "✓", failed: "✗", unknown: "?" };
  const numbersOf = (map) => Object.keys(map).map(Number);
  await steps.readAll();

  const checks = numbersOf(data.checks);
  const failures = numbersOf(data.failures);
  const agents = numbersOf(data.agents);
  const files = data.files.filter((file) => file.checks).sort((a, b) => (a.edits[0] ?? Infinity) - (b.edits[0] ?? Infinity));
  const involved = [
    ...checks,
    ...failures.flatMap((number) => [number, data.failures[number]]),
    ...agents.flatMap((number) => [number, data.agents[number]]),
    ...files.flatMap((file) => [...file.reads, ...file.edits]),
  ];
  const columns = [...new Set(involved.filter(Boolean))].sort((a, b) => a - b);
  if (!columns.length) {
    return section.append(
      el("p", { class: "empty" }, "There is nothing to draw: no edit, check, failure or sub-agent."),
    );
  }

  const labels = el("div", { class: "labels" });
  const canvas = el("div", { class: "canvas", tabindex: 0, role: "group", "aria-label": "Evidence graph" });
  const legend =
    "○ read   ■ edit   ✓ ✗ ? the next check that reached it   ━ to the passing test   ┅ no passing test followed   ⌒ recovery";
  section.append(el("p", { class: "key" }, legend), el("div", { class: "graph" }, labels, canvas));
  if (data.files.length > files.length) {
    section.append(el("p", { class: "empty" }, `The first ${files.length} files are drawn. Changes lists them all.`));
  }

  const lanes = [0, ...agents];
  const laneY = (lane) => 22 + LANE * lanes.indexOf(lane) + LANE - ROW / 2;
  const stepY = (number) => laneY(agents.findLast((agent) => agent < number && number <= data.agents[agent]) ?? 0);
  const filesTop = 22 + LANE * lanes.length;
  const height = filesTop + ROW * files.length;
  for (const lane of lanes)
    labels.append(
      el(
        "div",
        { class: "lane" },
        el("span", {}, lane ? `↳ ${steps.label(lane).replace(/^Sub-agent /, "")}` : "Main agent"),
      ),
    );
  for (const { path } of files) labels.append(el("div", { title: path }, el("code", {}, el("bdi", {}, path))));

  const pitch = Math.min(64, Math.max(13, (canvas.clientWidth - 40) / columns.length));
  const width = Math.max(canvas.clientWidth, pitch * columns.length + 40);
  const places = new Map(columns.map((number, at) => [number, 20 + pitch * (at + 0.5)]));
  const x = (number) => places.get(number);
  const lines = svg("g");
  const nodes = svg("g");
  const line = (classes, d) => lines.append(svg("path", { class: classes, d }));

  function node(number, y, classes, sign) {
    const title = svg("title", {}, `Step ${number}: ${steps.label(number)}`);
    const link = svg("a", { href: `#${steps.rows.get(number).id}`, class: classes }, title);
    link.append(svg("circle", { cx: x(number), cy: y, r: 7 }), svg("text", { x: x(number), y }, sign));
    nodes.append(link);
  }

  const checkNode = (number, y) => node(number, y, `check is-${data.checks[number]}`, SIGNS[data.checks[number]]);

  function drawAgents() {
    line("rule", `M0 ${laneY(0)}H${width}`);
    for (const agent of agents) {
      line("lane", `M${x(agent)} ${stepY(agent)}V${laneY(agent)}H${x(data.agents[agent])}`);
      node(agent, stepY(agent), "agent", "◆");
    }
    for (const number of failures) {
      const recovery = data.failures[number];
      if (!(number in data.checks)) node(number, stepY(number), "is-failed", SIGNS.failed);
      if (!recovery) continue;
      const [from, to] = [stepY(number), stepY(recovery)];
      const top = Math.min(from, to) - Math.min(34, 18 + (x(recovery) - x(number)) / 8);
      line("recovery", `M${x(number)} ${from}C${x(number)} ${top} ${x(recovery)} ${top} ${x(recovery)} ${to}`);
      if (!(recovery in data.checks || recovery in data.failures)) node(recovery, to, "is-passed", "●");
    }
    for (const number of checks) {
      line(`guide is-${data.checks[number]}`, `M${x(number)} ${stepY(number)}V${height}`);
      checkNode(number, stepY(number));
    }
  }

  function drawFile(file, at) {
    const y = filesTop + ROW * (at + 0.5);
    const last = file.edits.at(-1);
    line("rule", `M0 ${y}H${width}`);
    if (last && file.needsTest) {
      line(file.verified ? "tested" : "untested", `M${x(last)} ${y}H${x(file.verified) ?? width}`);
      for (const number of new Set([...file.checks, file.verified])) if (number in data.checks) checkNode(number, y);
    }
    for (const number of file.reads) node(number, y, "read", "○");
    for (const number of file.edits) node(number, y, "edit", "■");
  }

  const labelEvery = Math.ceil(40 / pitch);
  columns.forEach(
    (number, at) => at % labelEvery || lines.append(svg("text", { x: x(number), y: 12 }, String(number))),
  );
  drawAgents();
  files.forEach(drawFile);
  canvas.append(svg("svg", { width, height }, lines, nodes));
  // How the run ended matters most.
  canvas.scrollLeft = width;
};
