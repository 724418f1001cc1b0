// The tabs: timeline, changes, checks and evidence.
AgentScope.runParts.views = (page, { steps, changes }) => {
  const { load, runParts } = AgentScope;
  const names = ["timeline", "changes", "checks", "evidence"];
  const prepared = new Set();
  const scrolledTo = new Map();
  const work = page.find(".work");
  const bar = page.find(".bar");

  const stepHash = () => (location.hash.startsWith("#s-") ? location.hash : "");

  async function loadSection(section) {
    const slot = section.querySelector(":scope > [data-src]");
    if (slot) slot.replaceWith(steps.parse(await load(slot.dataset.src)));
  }

  function select(name) {
    work.dataset.view = name;
    for (const other of names) {
      page.find(`#as-${other}`).hidden = other !== name;
      page.find(`.tabs [href$="#as-${other}"]`).ariaCurrent = other === name ? "page" : null;
    }
  }

  async function show(name, { scroll = false } = {}) {
    if (!names.includes(name)) return;
    const isReturning = name === "timeline" && work.dataset.view !== name;
    scrolledTo.set(work.dataset.view, scrollY);
    select(name);
    page.setAddress({ view: name === "timeline" ? "" : name }, name === "timeline" ? stepHash() : "");
    const section = page.find(`#as-${name}`);
    if (name !== "timeline" && !prepared.has(name)) {
      prepared.add(name);
      await loadSection(section);
      steps.enhance(section);
      if (name === "changes") changes.prepare();
      if (name === "evidence") await runParts.drawEvidence(page, steps, section);
    }
    if (!scroll) return;
    // Back in a view, the reader is where they left it.
    work.scrollIntoView();
    if (scrolledTo.get(name) > scrollY) scrollTo(scrollX, scrolledTo.get(name));
    // Where the tabs scroll away, the reader had to leave their step to reach them.
    if (isReturning && getComputedStyle(bar).position !== "sticky") page.find(".current")?.scrollIntoView();
  }

  // How much of the window's top the header and the bar cover. The bar's height changes with the window's width.
  function covered() {
    const { top, position } = getComputedStyle(bar);
    return parseFloat(top) + (position === "sticky" ? bar.offsetHeight : 0);
  }

  select("timeline");
  return { show, loadSection, covered, names };
};
