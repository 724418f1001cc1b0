// A link to a step opens it, wherever it is. One that leads nowhere says why.
AgentScope.runParts.links = (page, { steps, views, filters, replay }) => {

  function explain(id) {
    const reason = page.data.shrunk
      ? "This page was shortened to fit the site's size budget, and keeps only the steps that the verdict rests on."
      : "The link may be cut short, or belong to a version of the run that has not been published here.";
    page.tell(`The step ${id} is not on this page. ${reason}`);
  }

  async function follow(hash) {
    const id = hash.slice(1);
    if (id.startsWith("as-")) return views?.show(id.slice(3), { scroll: true });
    if (!id.startsWith("s-")) return;
    const number = await steps.byId(id);
    if (!number) return explain(id);
    page.find(".toast")?.remove();
    if (replay) return replay.go(number);
    await steps.open(number);
    page.find(".current")?.classList.remove("current");
    steps.rows.get(number).classList.add("current");
    steps.rows.get(number).scrollIntoView();
  }

  page.on("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
    const address = new URL(link.getAttribute("href"), location.href);
    if (address.pathname !== location.pathname || !/^#a?s-/.test(address.hash)) return;
    event.preventDefault();
    event.stopPropagation();
    // A jump to a step goes into the history, so that Back returns to where the reader was.
    if (address.hash.startsWith("#s-") && address.hash !== location.hash) history.pushState(null, "", address.hash);
    follow(address.hash).catch(page.loadFailed);
  });

  // On going back, the browser restores the scroll position itself.
  async function restore({ arriving }) {
    const view = new URLSearchParams(location.search).get("view");
    const { hash } = location;
    replay?.pause();
    await filters?.restore();
    if (hash || !views) await follow(hash);
    else if (arriving && !view && filters.active()) await replay.first();
    else await views.show(view ?? "timeline", { scroll: arriving && Boolean(view) });
  }

  page.onWindow("popstate", () => restore({ arriving: false }).catch(page.loadFailed));
  return { arrive: () => restore({ arriving: true }).catch(page.loadFailed) };
};
