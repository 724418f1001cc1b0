// The list of prompts: which one the reader is in.
AgentScope.runParts.outline = async (page, { steps, views }) => {
  const outline = page.find(".outline");
  if (!outline) return;
  await views.loadSection(outline).catch(page.loadFailed);
  const items = [...outline.querySelectorAll("li")];

  function follow() {
    const edge = page.find(".bar").getBoundingClientRect().bottom + 80;
    const passed = page
      .all(".steps > *")
      .findLast((turn) => turn.offsetHeight && turn.getBoundingClientRect().top < edge);
    const start = passed?.matches(".turn") ? passed.querySelector(".step, .gap") : passed;
    const number = start?.matches(".step") ? steps.numberOf(start) : Number(start?.dataset.first ?? 1);
    const here = items.findLast((item) => item.value <= number);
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
