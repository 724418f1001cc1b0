// Starts the run page. Each other file here adds one part to `AgentScope.runParts`; parts meet through `page`.
// They talk by events on the root: "moved" (to another step), "opened" (a detail), "filtered" and "shown" (more rows).
// It looks only inside `root`. Given the `place` of an earlier page of the run, it carries on from there.
AgentScope.runParts = {};

AgentScope.startRun = async (root, place) => {
  "use strict";
  const { el, unpack, moment, runParts } = AgentScope;
  if (!root.querySelector(".overview")) return { place() {}, stop() {} }; // a removed run has only its notice
  const leaving = new AbortController();
  const page = {
    root,
    find: (selector) => root.querySelector(selector),
    all: (selector) => [...root.querySelectorAll(selector)],
    count: (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`,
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
  };

  for (const time of page.all("time[datetime]")) time.textContent = moment(time.dateTime);
  root.classList.add("live");

  page.data = await unpack(page.find('[data-file="run"]').textContent);
  const wholeRun = ["changes", "views", "place", "search", "filters", "replay", "strip", "outline", "keys", "report"];
  const parts = ["steps", "clock", ...(page.data.shrunk ? [] : wholeRun), "links"];
  for (const name of parts) page[name] = runParts[name](page);
  if (place) await Promise.all([page.outline, page.place?.restore(place)]).catch(page.loadFailed);
  else page.links.arrive();
  root.classList.add("ready");
  return {
    place: () => page.place?.save() ?? { busy: false, current: 0, nearby: [], open: [], chosen: [] },
    stop() {
      leaving.abort();
      page.replay?.pause();
    },
  };
};
