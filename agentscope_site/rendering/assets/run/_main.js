// Starts the run page. Each other file here adds a part to `AgentScope.runParts`, and is given the parts that it uses.
// Events on the root go the other way: "moved" (to another step), "opened" (a detail), "filtered", "searched" and
// "shown" (more rows).
// It looks only inside `root`. Given the `place` of an earlier page of the run, it carries on from there.
AgentScope.runParts = {};

AgentScope.startRun = async (root, place) => {
  "use strict";
  const { el, unpack, moment, runParts } = AgentScope;
  if (!root.querySelector(".overview")) return { place() {}, stop() {} }; // a removed run has only its notice
  const leaving = new AbortController();
  for (const time of root.querySelectorAll("time[datetime]")) time.textContent = moment(time.dateTime);
  root.classList.add("live");

  const page = Object.freeze({
    root,
    data: await unpack(root.querySelector('[data-file="run"]').textContent),
    find: (selector) => root.querySelector(selector),
    all: (selector) => [...root.querySelectorAll(selector)],
    emit: (name) => root.dispatchEvent(new Event(name)),
    on: (name, listener) => root.addEventListener(name, listener),

    // With Material's instant navigation, the window outlives the page.
    onWindow(name, listener) {
      const guarded = (event) => (root.isConnected ? listener(event) : leaving.abort());
      addEventListener(name, guarded, { capture: true, signal: leaving.signal });
    },

    setAddress(parameters, hash = location.hash) {
      const address = new URL(location.href);
      for (const [name, value] of Object.entries(parameters)) {
        if (value) address.searchParams.set(name, value);
        else address.searchParams.delete(name);
      }
      address.hash = hash;
      history.replaceState(history.state, "", address);
    },

    tell(...message) {
      page.find(".toast")?.remove();
      const close = el("button", { class: "as-button", onclick: () => toast.remove() }, "Close");
      const toast = el("div", { class: "toast", role: "alert" }, el("div", {}, message), close);
      root.append(toast);
    },

    loadFailed() {
      page.tell("Part of this run could not be loaded. The run may have grown since the page was opened: reload it.");
    },
  });

  function wholeRun(steps, clock) {
    const changes = runParts.changes(page, { steps, clock });
    const views = runParts.views(page, { steps, changes });
    const place = runParts.place(page, { steps, views });
    const search = runParts.search(page, { steps });
    const filters = runParts.filters(page, { steps, search, place });
    const replay = runParts.replay(page, { steps, filters, views, place });
    runParts.strip(page, { steps, clock, filters, replay });
    const outlined = runParts.outline(page, { steps, views });
    runParts.keys(page, { steps, views, filters, replay });
    runParts.report(page);
    const handover = runParts.handover({ steps, place, views, filters, replay, changes });
    return { views, filters, replay, outlined, handover };
  }

  const steps = runParts.steps(page);
  const clock = runParts.clock(page, { steps });
  const { views, filters, replay, outlined, handover } = page.data.shrunk ? {} : wholeRun(steps, clock);
  const links = runParts.links(page, { steps, views, filters, replay });
  if (place) await Promise.all([outlined, handover?.restore(place)]).catch(page.loadFailed);
  else links.arrive();
  root.classList.add("ready");
  return {
    place: () => handover?.save() ?? { busy: false, current: 0, nearby: [], open: [], chosen: [] },
    stop() {
      leaving.abort();
      replay?.pause();
    },
  };
};
