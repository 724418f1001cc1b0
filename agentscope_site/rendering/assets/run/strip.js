// The whole run at a glance. A click goes to a step; a drag keeps only a stretch.
AgentScope.runParts.strip = (page, { steps, clock, filters, replay }) => {
  const { el, svg } = AgentScope;
  const { data } = page;
  const IDLE_S = 300;
  const MARK_WIDTH = 11;
  const HEIGHTS = { prompt: 20, edit: 15, shell: 15, agent: 15, event: 15 };
  const holder = page.find(".strip");
  if (!steps.total) return;

  // A step's width grows slowly with the time until the next; a long wait is a narrow break instead.
  const spans = [];
  const waits = [];
  const pauses = data.times.map((time, at) => (time == null ? 0 : Math.max(0, (data.times[at + 1] ?? time) - time)));
  const breakWidth = Math.max(1, steps.total / Math.max(100, 10 * pauses.filter((seconds) => seconds > IDLE_S).length));
  let length = 0;
  pauses.forEach((seconds, at) => {
    const width = 1 + (seconds > IDLE_S ? 0 : Math.sqrt(seconds) / 3);
    spans.push([length, (length += width)]);
    if (seconds > IDLE_S) waits.push({ from: length, to: (length += breakWidth), after: at + 1, seconds });
  });
  const percent = (position) => `${(100 * position) / length}%`;

  const drawing = svg("svg", { role: "img", "aria-label": "Overview of the run's steps over time" });
  const selection = el("div", { class: "selection", hidden: true });
  const cursor = el("div", { class: "cursor", hidden: true });
  const tip = el("div", { class: "tip", hidden: true });
  let marks = [];

  function cover(node, first, last) {
    node.hidden = !first;
    if (!first) return;
    const [from, to] = [first, last].map((number) => spans[Math.min(Math.max(number, 1), steps.total) - 1]);
    Object.assign(node.style, { left: percent(from[0]), width: percent(to[1] - from[0]) });
  }

  // Outcomes go above the steps and findings below. Gravest first, since marks that would overlap give way.
  function placeMarks(scale) {
    const numbers = (map, value) => Object.keys(map).filter((number) => !value || map[number] === value);
    const placed = [];
    for (const [sign, tone, candidates] of [
      ["▲", "is-failed", numbers(data.findings, "high")],
      ["✗", "is-failed", numbers(data.checks, "failed")],
      ["▲", "is-warning", numbers(data.findings)],
      ["✓", "is-passed", numbers(data.checks, "passed")],
      ["✗", "is-failed", numbers(data.failures)],
      ["?", "is-unknown", numbers(data.checks, "unknown")],
    ]) {
      for (const number of candidates.map(Number)) {
        const x = ((spans[number - 1][0] + spans[number - 1][1]) / 2) * scale;
        const y = sign === "▲" ? 43 : 11;
        const isFree = placed.every((other) => other.y !== y || Math.abs(other.x - x) >= MARK_WIDTH);
        if (isFree) placed.push({ x, y, number, sign, tone });
      }
    }
    return placed;
  }

  function draw() {
    if (!holder.clientWidth) return;
    const scale = holder.clientWidth / length;
    const shown = new Set(filters.visible());
    const paths = new Map();
    spans.forEach(([from, to], at) => {
      const kind = at + 1 in data.failures ? "failed" : at + 1 in data.edits ? "edit" : data.kinds[at];
      const classes = shown.has(at + 1) ? kind : `${kind} out`;
      const width = Math.max((to - from) * scale - (scale > 2.5 ? 1 : 0), kind === "prompt" && scale > 0.3 ? 1.5 : 0);
      const height = HEIGHTS[data.kinds[at]] ?? 8;
      paths.set(classes, `${paths.get(classes) ?? ""}M${from * scale} 34v${-height}h${width}v${height}z`);
    });
    const breaks = breakWidth * scale > 3 ? waits : [];
    marks = placeMarks(scale);
    drawing.replaceChildren(
      ...[...paths].map(([classes, d]) => svg("path", { class: classes, d })),
      svg("path", { class: "idle", d: breaks.map(({ from, to }) => `M${((from + to) / 2) * scale} 14v20`).join("") }),
      ...marks.map(({ x, y, sign, tone }) => svg("text", { x, y, class: tone }, sign)),
    );
    cover(selection, ...(filters.range() ?? []));
  }

  function locate(event) {
    const box = holder.getBoundingClientRect();
    const x = Math.min(Math.max(event.clientX - box.left, 0), box.width);
    const position = (x / box.width) * length;
    const mark = marks.find((one) => Math.hypot(one.x - x, one.y - 4 - (event.clientY - box.top)) < 7);
    const wait = !mark && waits.find(({ from, to }) => from <= position && position < to);
    return { x, wait, number: mark ? mark.number : spans.findLastIndex(([from]) => from <= position) + 1 };
  }

  function showTip({ x, wait, number }) {
    const minutes = wait && Math.round(wait.seconds / 60);
    tip.textContent = wait
      ? `${minutes < 120 ? `${minutes} minutes` : `${Math.round(minutes / 60)} hours`} pass after step ${wait.after}`
      : [number, clock.at(number), steps.label(number) || data.kinds[number - 1]].filter(Boolean).join(" · ");
    tip.hidden = false;
    tip.style.left = `${Math.max(0, Math.min(x - 20, holder.clientWidth - tip.offsetWidth))}px`;
  }

  let pressed = null;
  const dragged = (place) =>
    pressed && Math.abs(place.x - pressed.x) > 4 && [pressed.number, place.number].sort((a, b) => a - b);

  holder.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    pressed = locate(event);
    holder.setPointerCapture(event.pointerId);
  });
  holder.addEventListener("pointermove", (event) => {
    const place = locate(event);
    showTip(place);
    if (dragged(place)) cover(selection, ...dragged(place));
  });
  holder.addEventListener("pointerup", (event) => {
    const bounds = dragged(locate(event));
    if (bounds) filters.setRange(bounds);
    else if (pressed) replay.go(pressed.number);
    pressed = null;
  });
  holder.addEventListener("pointercancel", () => (pressed = null));
  holder.addEventListener("pointerleave", () => (tip.hidden = true));
  holder.append(drawing, selection, cursor, tip);
  new ResizeObserver(draw).observe(holder);
  page.on("filtered", draw);
  page.on("moved", () => cover(cursor, replay.current(), replay.current()));

  const kinds = {
    prompt: "prompt",
    message: "message",
    read: "read",
    edit: "edit",
    shell: "command",
    agent: "sub-agent",
  };
  const key = Object.entries(kinds).filter(
    ([kind]) => data.kinds.includes(kind) || (kind === "edit" && data.files.length),
  );
  const legend = el(
    "span",
    { class: "legend" },
    key.map(([kind, name]) => el("span", { class: kind }, name)),
  );
  legend.append("✓ passed  ✗ failed  ▲ finding  ┊ idle · drag to filter");
  page.find("#as-zone").before(legend);
};
