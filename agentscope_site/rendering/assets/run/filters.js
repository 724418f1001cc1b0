// Which steps the timeline shows. The state lives in the address.
AgentScope.runParts.filters = (page, { steps, search, place }) => {
  const { el } = AgentScope;
  const { data } = page;
  const everyStep = Array.from({ length: steps.total }, (_, at) => at + 1);
  const ofKind =
    (...kinds) =>
    (number) =>
      kinds.includes(data.kinds[number - 1]);

  // By parameter and value: the label, and the test of a step.
  const choices = {
    kind: {
      "": ["All kinds"],
      prompt: ["Prompts", ofKind("prompt")],
      message: ["Messages", ofKind("message")],
      thought: ["Thoughts", ofKind("thought")],
      shell: ["Commands", ofKind("shell")],
      edit: ["Edits", (number) => ofKind("edit")(number) || number in data.edits],
      read: ["Reads and searches", ofKind("read", "search")],
      agent: ["Sub-agents", ofKind("agent")],
      other: ["Other tools", ofKind("web", "plan", "other")],
      event: ["Events", ofKind("event")],
    },
    risk: {
      "": ["Any risk"],
      medium: ["Medium or high risk", (number) => number in data.risks],
      high: ["High risk", (number) => data.risks[number] === "high"],
    },
    only: {
      "": ["Any result"],
      failures: ["Failures", (number) => number in data.failures],
      checks: ["Checks", (number) => number in data.checks],
      findings: ["Cited by a finding", (number) => number in data.findings],
    },
  };
  const controls = { search: page.find("#as-search") };
  const empty = el("p", { class: "empty", hidden: true }, "No step matches. Try fewer words, or clear the filters.");
  let range = null;
  let visible = everyStep;
  let pinned = null;
  let latest = 0;

  const state = () => ({
    ...Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, control.value.trim()])),
    range: range?.join("-") ?? "",
  });
  const active = () => Object.values(state()).some(Boolean);

  function paint() {
    const wanted = new Set([...visible, pinned]);
    const count = (first, last) => everyStep.slice(first - 1, last).filter((number) => wanted.has(number)).length;
    for (const [number, row] of steps.rows) {
      row.hidden = !count(number, data.agents[number] ?? number);
      row.classList.toggle("context", !wanted.has(number));
    }
    for (const { node, first, last } of steps.gaps) {
      node.hidden = !count(first, last);
      node.style.setProperty("--rows", count(first, last));
    }
    const filtering = active();
    for (const group of page.all(".steps :is(.turn, .fold)")) {
      group.hidden = !group.querySelector(":is(.step, .gap):not([hidden])");
      if (!group.matches(".fold")) continue;
      // Folds that only a filter opened close again with it.
      if (filtering && !group.open) group.open = group.forced = true;
      else if (!filtering && group.forced) group.open = group.forced = Boolean(group.querySelector(".current"));
    }
    page.find(".steps").classList.toggle("filtering", filtering);
    empty.hidden = !filtering || visible.length > 0;
  }

  function describe(found) {
    const total = AgentScope.count(steps.total, "step");
    const words = [active() ? `${visible.length.toLocaleString("en")} of ${total}` : total];
    if (range) words.push(`from step ${range[0]} to ${range[1]}`);
    if (found?.loose) words.push("no step matches exactly; these come close");
    page.find("#as-status").textContent = words.join(" · ");
    page.find("#as-clear").hidden = !active();
  }

  async function apply() {
    const turn = ++latest;
    if (controls.search.value.trim()) page.find("#as-status").textContent = "Searching…";
    const found = await search.find(controls.search.value);
    if (turn !== latest) return;
    const tests = Object.keys(choices).map((name) => choices[name][controls[name].value][1]);
    if (found) tests.push((number) => found.numbers.has(number));
    if (range) tests.push((number) => range[0] <= number && number <= range[1]);
    visible = everyStep.filter((number) => tests.every((test) => !test || test(number)));
    pinned = null;
    paint();
    describe(found);
    search.show(found, visible);
    page.emit("filtered");
  }

  async function change() {
    page.setAddress(state());
    await place.keepThrough(apply, !active()).catch(page.loadFailed);
  }

  function setRange(bounds) {
    range = bounds;
    return change();
  }

  function clear() {
    for (const control of Object.values(controls)) control.value = "";
    return setRange(null);
  }

  // A step that was asked for by name is shown whatever the filters say.
  function pin(number) {
    const next = visible.includes(number) ? null : number;
    if (next === pinned) return;
    pinned = next;
    paint();
  }

  async function restore() {
    const parameters = new URLSearchParams(location.search);
    const before = JSON.stringify(state());
    for (const [name, control] of Object.entries(controls)) {
      const value = parameters.get(name) ?? "";
      control.value = name === "search" || Object.hasOwn(choices[name], value) ? value : "";
    }
    const bounds = parameters.get("range")?.match(/^(\d+)-(\d+)$/);
    range = bounds
      ? bounds
          .slice(1)
          .map(Number)
          .sort((a, b) => a - b)
      : null;
    if (JSON.stringify(state()) !== before) await apply();
  }

  for (const [name, options] of Object.entries(choices)) {
    controls[name] = page.find(`#as-${name}`);
    for (const [value, [label, test]] of Object.entries(options)) {
      controls[name].append(el("option", { value }, test ? `${label} (${everyStep.filter(test).length})` : label));
    }
    controls[name].addEventListener("change", change);
  }
  let typing;
  controls.search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(change, 120);
  });
  controls.search.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    clearTimeout(typing);
    controls.search.blur();
    await change();
    page.emit("searched");
  });
  // What was typed while the run loaded moves to the address, where `restore` finds it.
  if (controls.search.value) page.setAddress({ search: controls.search.value });
  controls.search.value = "";
  page.find("#as-clear").addEventListener("click", clear);
  page.find(".steps").append(empty);
  page.on("shown", () => steps.gaps.length && active() && paint());
  describe();
  return { active, restore, pin, clear, setRange, range: () => range, visible: () => visible };
};
