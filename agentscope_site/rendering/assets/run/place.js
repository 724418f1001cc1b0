// Where the reader is: which step they are looking at, and keeping it there while the page changes around it.
/** @type {(page: RunPage, parts: Pick<RunParts, "steps" | "views">) => RunParts["place"]} */
AgentScope.runParts.place = (page, { steps, views }) => {
  const work = page.find(".work");

  /**
   * What a row, fold or gap itself shows, without a sub-agent's steps.
   * @type {(node: HTMLElement) => Element}
   */
  const ownPart = (node) => (node.matches(".step") && (steps.detailsOf(node) ?? node.querySelector("p"))) || node;

  /** @type {(edge: number) => (node: HTMLElement) => boolean} */
  const isInViewBelow = (edge) => (node) => {
    if (!node.checkVisibility()) return false;
    const { top, bottom } = ownPart(node).getBoundingClientRect();
    return bottom > edge && top < innerHeight;
  };

  /** @type {(node: HTMLElement) => number} */
  function firstNumber(node) {
    const row = node.matches(".fold") ? node.querySelector(".step") : node;
    return row?.matches(".step") ? steps.numberOf(row) : Number(node.dataset.first ?? 0);
  }

  const inView = () => page.all(".steps :is(.step, .gap, .fold:not([open]))").filter(isInViewBelow(views.covered()));

  // The current step while it is in view, else the first that is.
  function reading() {
    const current = page.all(".current").filter(isInViewBelow(views.covered()));
    const [node] = current.length ? current : inView();
    return node && { node, number: firstNumber(node), isCurrent: current.length > 0 };
  }

  /**
   * Runs a change of filters. The reader keeps the current step, and any step when the filters are cleared.
   * Otherwise they go to the start of the new list.
   * @type {RunParts["place"]["keepThrough"]}
   */
  async function keepThrough(filter, isClearing) {
    const isScrolledIn = work.getBoundingClientRect().top < 0;
    await views.show("timeline", { scroll: isScrolledIn });
    const here = reading();
    const top = here?.node.getBoundingClientRect().top;
    await filter();
    if (here && !here.node.hidden && (here.isCurrent || (isScrolledIn && isClearing))) {
      // A fold that only the filter had opened has closed again.
      const fold = here.node.checkVisibility() ? null : here.node.closest("details:not([open])");
      fold?.setAttribute("open", "");
      if (here.node.checkVisibility()) return scrollBy(0, here.node.getBoundingClientRect().top - top);
    }
    if (isScrolledIn) work.scrollIntoView();
  }

  return { reading, keepThrough, nearby: () => inView().map(firstNumber) };
};
