// The current step: moving to one, stepping, scrubbing and playing.
AgentScope.runParts.replay = (page, { steps, filters, views, place }) => {
  const PACE_MS = 1100;
  const CONTEXT_PX = 64;
  const play = page.find("#as-play");
  const scrub = page.find("#as-scrub");
  let current = 0;
  let openedByUs = null;
  let timer = null;
  let arrived = true;

  function mark(row) {
    page.find(".current")?.classList.remove("current");
    row.classList.add("current");
    scrub.value = current;
    scrub.parentNode.classList.add("begun");
    page.emit("moved");
  }

  function resume(number) {
    if (!steps.rows.has(number)) return;
    current = number;
    filters.pin(number);
    mark(steps.rows.get(number));
  }

  // The detail follows: the last one closes, unless the reader had opened it.
  async function go(number) {
    current = number;
    arrived = false;
    const row = await steps.row(number);
    if (current !== number) return;
    views.show("timeline");
    filters.pin(number);
    const details = steps.detailsOf(row);
    if (openedByUs !== details) {
      if (openedByUs) openedByUs.open = false;
      openedByUs = details?.open ? null : details;
    }
    mark(row);
    page.setAddress({}, row.id);
    await steps.open(number);
    if (current !== number) return;
    scrollBy(0, row.getBoundingClientRect().top - views.covered() - CONTEXT_PX);
    arrived = true;
    if (!document.activeElement.closest(".bar")) (details?.firstChild ?? row.firstChild).focus({ preventScroll: true });
  }

  const visit = (number) => go(number).catch(page.loadFailed);

  // A reader who has scrolled away from the current step moves on from what they see.
  function origin(direction) {
    if (timer || !arrived) return current;
    if (page.find("#as-timeline").hidden) views.show("timeline", { scroll: true });
    const here = place.reading();
    if (!here || here.isCurrent) return current;
    return direction > 0 ? here.number - 1 : here.number;
  }

  function move(direction, among = filters.visible()) {
    const from = origin(direction);
    const next = direction > 0 ? among.find((n) => n > from) : among.findLast((n) => n < from);
    if (next) visit(next);
    return next;
  }

  // Failures and findings are few, so their keys wrap round.
  function cycle(direction, marked, none) {
    const among = Object.keys(marked).map(Number);
    if (!among.length) page.find("#as-status").textContent = none;
    else if (!move(direction, among)) visit(among.at(direction > 0 ? 0 : -1));
  }

  function first() {
    const [number] = filters.visible();
    return number ? visit(number) : views.show("timeline", { scroll: true });
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function toggle() {
    if (timer) return pause();
    if (!move(1)) first();
    play.textContent = "Pause";
    timer = setInterval(() => (page.root.isConnected && move(1)) || pause(), PACE_MS);
  }

  page.find(".steps").addEventListener("click", ({ target }) => {
    const row = target.closest("details:not(.fold) > summary, .step > p")?.closest(".step");
    if (!row) return;
    current = steps.numberOf(row);
    arrived = true;
    openedByUs = null;
    mark(row);
    page.setAddress({}, row.id);
  });
  // Whatever else the reader does, the replay must not pull them away from it.
  for (const name of ["pointerdown", "click", "input"]) {
    page.root.addEventListener(name, ({ target }) => target === play || pause(), true);
  }
  page.on("searched", first);
  play.addEventListener("click", toggle);
  page.find("#as-back").addEventListener("click", () => move(-1));
  page.find("#as-forward").addEventListener("click", () => move(1));
  scrub.addEventListener("input", () => {
    const wanted = Number(scrub.value);
    const shown = filters.visible();
    const number = wanted < current ? shown.findLast((n) => n <= wanted) : shown.find((n) => n >= wanted);
    if (number) visit(number);
  });
  return { go: visit, move, cycle, first, toggle, pause, resume, current: () => current, isPlaying: () => timer !== null };
};
