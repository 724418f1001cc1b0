// The list of prompts: what came of each, and which one the reader is in.
AgentScope.runParts.outline = async (page, { steps, views }) => {
  const { el } = AgentScope;
  const { data } = page;
  const outline = page.find(".outline");
  if (!outline) return;
  await views.loadSection(outline).catch(page.loadFailed);
  const items = [...outline.querySelectorAll("li")];

  const turns = items.map((item) => ({ item, size: 0, files: new Set(), outcome: null }));
  const turnOf = [];
  turns.forEach((turn, at) => {
    turn.size = (items[at + 1]?.value ?? steps.total + 1) - turn.item.value;
    for (let step = 0; step < turn.size; step++) turnOf[turn.item.value + step] = turn;
  });
  for (const file of data.files) for (const number of file.edits) turnOf[number].files.add(file);
  for (const [number, outcome] of Object.entries(data.checks)) turnOf[number].outcome = outcome;
  for (const { item, size, files, outcome } of turns) {
    const words = AgentScope.count(size, "step") + (files.size ? ` · ${AgentScope.count(files.size, "file")}` : "");
    item.append(
      el("small", {}, words, outcome && el("em", { class: `is-${outcome}`, title: "Its last check" }, outcome)),
    );
  }

  function follow() {
    const edge = page.find(".bar").getBoundingClientRect().bottom + 80;
    const passed = page
      .all(".steps > *")
      .findLast((turn) => turn.offsetHeight && turn.getBoundingClientRect().top < edge);
    const start = passed?.matches(".turn") ? passed.querySelector(".step, .gap") : passed;
    const number = start?.matches(".step") ? steps.numberOf(start) : Number(start?.dataset.first ?? 1);
    const here = turnOf[number]?.item;
    if (!here || here.matches(".here")) return;
    outline.querySelector(".here")?.classList.remove("here");
    here.classList.add("here");
    outline.scrollTop = here.offsetTop - outline.clientHeight / 2;
  }

  new ResizeObserver(() => outline.style.setProperty("--covered", `${views.covered()}px`)).observe(
    page.find(".bar"),
  );
  page.onWindow("scroll", ({ target }) => target === document && follow());
  items[0].classList.add("here");
};
