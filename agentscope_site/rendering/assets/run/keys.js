// The keyboard, and the list of keys that `?` shows.
AgentScope.runParts.keys = (page, { steps, views, filters, replay }) => {
  const { el } = AgentScope;
  const { data } = page;
  const NO_FAILURE = "No step failed.";
  const NO_FINDING = "No finding cites a step.";

  function toggleDetail() {
    const row = steps.rows.get(replay.current());
    const details = row && steps.detailsOf(row);
    if (details) details.open = !details.open;
  }

  function bound(side) {
    if (!replay.current()) return;
    const range = (filters.range() ?? [1, steps.total]).with(side, replay.current());
    filters.setRange(range.sort((a, b) => a - b));
  }

  const bindings = [
    [["j", "k"], "Next and previous step", (at) => replay.move(at ? -1 : 1)],
    [["e", "E"], "Next and previous failure", (at) => replay.cycle(at ? -1 : 1, data.failures, NO_FAILURE)],
    [["f", "F"], "Next and previous finding", (at) => replay.cycle(at ? -1 : 1, data.findings, NO_FINDING)],
    [["c", "C"], "Next and previous check", (at) => replay.cycle(at ? -1 : 1, data.checks, "No check is recorded.")],
    [["o"], "Open or close the step", toggleDetail],
    [["r"], "Play or pause the replay", replay.toggle],
    [["/"], "Search; Enter goes to the first match", () => page.find("#as-search").select()],
    [["[", "]"], "Hide the steps before or after this one", bound],
    [["x"], "Clear the search and the filters", filters.clear],
    [
      ["1", "2", "3", "4"],
      "Timeline, changes, checks, evidence",
      (at) => views.show(views.names[at], { scroll: true }),
    ],
    [["n", "p"], "Next and previous run", (at) => page.find(at ? "a[rel=prev]" : "a[rel=next]")?.click()],
    [["?"], "This list", () => help.showModal()],
  ];
  const help = el(
    "dialog",
    { "aria-label": "Keyboard shortcuts", onclick: () => help.close() },
    el("h2", {}, "Keys"),
    el(
      "dl",
      {},
      bindings.flatMap(([keys, words]) => [
        el(
          "dt",
          {},
          keys.map((key) => el("kbd", {}, key)),
        ),
        el("dd", {}, words),
      ]),
    ),
    el("button", { class: "as-button" }, "Close"),
  );

  page.onWindow("keydown", (event) => {
    if (event.metaKey || (event.ctrlKey !== event.altKey && !event.getModifierState("AltGraph"))) return;
    if (event.key === "Escape") {
      replay.pause();
      page.find(".toast")?.remove();
      if (event.target.id === "as-search") event.target.blur();
    }
    if (help.open || event.target.closest?.("input:not([type=range]), textarea, [contenteditable]")) return;
    const [keys, , act] = bindings.find(([some]) => some.includes(event.key)) ?? [];
    if (!act) return;
    // Material has its own uses for several of these, and a dropdown would take them for the start of an option.
    event.preventDefault();
    event.stopImmediatePropagation();
    if (act !== replay.toggle) replay.pause();
    act(keys.indexOf(event.key));
  });
  page.find("#as-keys").addEventListener("click", () => help.showModal());
  page.root.append(help);
};
