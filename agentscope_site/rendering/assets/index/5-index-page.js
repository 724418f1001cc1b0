// Starts the index. `data-state` is "loading", "searching" or, when the table is final, "ready".
(() => {
  "use strict";
  const { el, format, views, calendar, paths } = AgentScope;
  const SEARCH_REDRAW_MS = 600;
  const TRENDS_DELAY_MS = 100;
  const MANY_RUNS = 1000;
  const root = document.getElementById("as-index");
  if (!root) return;
  const archive = AgentScope.openArchive(root);
  const publishing = root.querySelector("#ix-publishing");
  // A hosted site cannot take a dropped file, so it says what to do instead.
  for (const type of publishing ? ["dragover", "drop"] : []) {
    root.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (type === "drop") publishing.togglePopover(true);
    });
  }
  if (!archive.total) return void (root.dataset.state = "ready");

  const find = (id) => root.querySelector(`#ix-${id}`);
  const queryField = find("filters").elements.search;
  const searcher = AgentScope.openSearch(archive);
  const places = AgentScope.openPlaces(archive.base);
  const table = AgentScope.bindTable(root, archive, places);
  const goTo = AgentScope.followHistory({ root, places, table, onReturn });
  const showControls = AgentScope.bindControls(root, change);
  let view = views.read();
  let search = null;
  let renewal = null;
  let drawnAt = 0;
  let drawnHits = 0;
  let trendsTimer;

  function change(changes, typedIn) {
    view = calendar.changed(view, changes);
    goTo(views.url(view), typedIn);
    followQuery();
    draw(true);
  }

  function onReturn() {
    view = views.read();
    followQuery();
    draw(false);
  }

  // The old results stay until the new shards have been searched.
  function onUpdate() {
    if (search) {
      const outdated = search;
      for (const running of [outdated, renewal]) if (running) running.stopped = true;
      const started = (renewal = searcher.start(outdated.text, () => {
        if (!started.done || search !== outdated) return;
        Object.assign(search, started);
        draw(false);
      }));
    }
    draw(false);
  }

  function followQuery() {
    const text = view.search.trim();
    if (text === (search?.text ?? "")) return;
    if (search) search.stopped = true;
    search = text ? searcher.start(text, onSearchProgress) : null;
    drawnHits = 0;
  }

  // The first results show at once.
  function onSearchProgress() {
    const isFirst = !drawnHits && search.hits.size > 0;
    if (search.done || isFirst || performance.now() - drawnAt > SEARCH_REDRAW_MS) draw(isFirst && !scrollY);
  }

  function countText(shown, filtered) {
    const all = format.count(archive.total, "run");
    if (search && !search.done)
      return `${format.number(shown)} so far; searched ${format.number(search.searched)} of ${all}…`;
    if (!filtered) return all;
    if (archive.arriving) return `${format.number(shown)} of ${all} so far; more runs are still being read…`;
    return `${format.number(shown)} of ${all}${archive.loaded ? "" : "…"}${search && !view.sort && shown > 1 ? ", best match first" : ""}`;
  }

  // Over many runs the charts wait, so that they hold up neither the rows nor the next keystroke.
  function showTrends(matches) {
    clearTimeout(trendsTimer);
    if (find("trends").hidden) return;
    const drawCharts = () => AgentScope.drawTrends(find("trends"), matches, view);
    if (archive.total < MANY_RUNS) drawCharts();
    else trendsTimer = setTimeout(drawCharts, TRENDS_DELAY_MS);
  }

  function draw(isNewView) {
    if (!root.isConnected) return;
    const selection = views.select(view, archive.rows, search);
    const { matches, filtered } = selection;
    const final = archive.loaded && (search?.done ?? true);
    const path = paths.named(view.file, archive.rows);
    showControls(view, selection);
    // The rows that came with the page hold the scroll position until their data has arrived.
    if (archive.rows.length) table.show(matches, search, path, isNewView);
    find("runs").tBodies[0].inert = filtered && !archive.rows.length;
    find("count").textContent = countText(matches.length, filtered);
    find("none").hidden = matches.length > 0 || !final || !filtered;
    find("none-search").hidden = !search;
    find("none-yet").hidden = !archive.arriving;
    find("csv").disabled = !final || !matches.length;
    find("runs").hidden = !find("none").hidden;
    find("history").hidden = !path || !matches.length;
    find("history").replaceChildren(
      "History of ",
      el("code", null, path),
      `: changed by ${format.count(matches.length, "run")}`,
    );
    find("trends-toggle").setAttribute("aria-pressed", view.trends !== "");
    find("trends").hidden = !view.trends || !matches.length;
    showTrends(matches);
    if (find("older")) find("older").hidden = archive.rows.length > 0;
    root.dataset.state = final ? "ready" : archive.loaded ? "searching" : "loading";
    drawnAt = performance.now();
    drawnHits = search?.hits.size ?? 0;
  }

  function onKey(event) {
    if (!root.isConnected) return removeEventListener("keydown", onKey, true);
    const typing = event.target.matches("input:not([type=checkbox]), select, textarea, [contenteditable]");
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const actions = typing
      ? event.target === queryField && { Enter: () => table.step(1), ArrowDown: () => table.step(1) }
      : { "/": () => (queryField.focus(), queryField.select()), j: () => table.step(1), k: () => table.step(-1) };
    if (!actions[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]();
  }

  addEventListener("keydown", onKey, true);
  queryField.addEventListener("focus", searcher.warm, { once: true });
  find("trends-toggle").addEventListener("click", () => change({ trends: view.trends ? "" : "week" }));
  find("csv").addEventListener("click", () =>
    AgentScope.saveCsv(views.select(view, archive.rows, search).matches, archive.runUrl),
  );
  for (const button of root.querySelectorAll("[data-by]"))
    button.addEventListener("click", () => change({ by: button.dataset.by }));
  find("period").addEventListener("change", ({ target }) => change({ trends: target.value }));
  find("trends").addEventListener("click", (event) => {
    const link = event.target.closest("[data-view]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    change(JSON.parse(link.dataset.view));
    find("runs").focus({ preventScroll: true });
    find("runs").querySelector("tbody tr")?.scrollIntoView({ block: "nearest" });
  });
  for (const button of root.querySelectorAll("[data-clear]"))
    button.addEventListener("click", () => change(views.noFilters));

  // The fields can be typed in before this script arrives.
  const typedEarly = [...new FormData(find("filters"))].filter(([, value]) => value);
  if (typedEarly.length) change(Object.fromEntries(typedEarly));
  followQuery();
  if (location.search) draw(false);
  archive.followUpdates(onUpdate);
  archive.loadRows(() => draw(false));
})();
