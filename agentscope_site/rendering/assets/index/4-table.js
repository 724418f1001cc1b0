// The table of runs, and the choice of two to compare.
AgentScope.bindTable = (root, archive, places) => {
  "use strict";
  const { format, setChildren } = AgentScope;
  const PAGE = 200;
  const FIRST_SCREEN = 20;
  const body = root.querySelector("#ix-runs tbody");
  const more = root.querySelector("#ix-more");
  const tray = root.querySelector("#ix-tray");
  const draw = AgentScope.rowDrawer(archive);
  let shown = { rows: [] };
  let nodes = new WeakMap();
  let limit = PAGE;
  let picked = [];
  let later;
  let awaited = null;

  function nodeOf(row) {
    if (!nodes.has(row)) nodes.set(row, draw(row, shown.search, shown.path));
    const node = nodes.get(row);
    node.querySelector("input").checked = picked.includes(row.id);
    return node;
  }

  // Rows that are already in place stay, with their focus, while more results arrive.
  function lay(count) {
    const focused = document.activeElement.closest("tr[data-run]");
    const column = document.activeElement.closest("td")?.cellIndex;
    setChildren(body, shown.rows.slice(0, count).map(nodeOf));
    // A row that changed is drawn anew.
    if (focused && !focused.isConnected)
      rowOf(focused.dataset.run)?.cells[column]?.querySelector("a, input")?.focus({ preventScroll: true });
    const left = shown.rows.length - limit;
    more.hidden = left <= 0;
    more.textContent = `Show ${Math.min(left, PAGE)} more${left > PAGE ? ` of ${format.number(left)}` : ""}`;
  }

  const rowOf = (id) => body.querySelector(`[data-run="${id}"]`);

  function show(rows, search, path, isNewView) {
    if (search !== shown.search || path !== shown.path) nodes = new WeakMap();
    shown = { rows, search, path };
    cancelAnimationFrame(later);
    if (isNewView) [limit, awaited] = [PAGE, null];
    // What is on screen goes first, since laying out a whole page of rows takes longer than a filter does.
    const inTwo = isNewView && rows.length > 3 * FIRST_SCREEN;
    lay(inTwo ? FIRST_SCREEN : limit);
    if (inTwo) later = requestAnimationFrame(() => (later = requestAnimationFrame(() => lay(limit))));
    const anchor = awaited && rowOf(awaited.run);
    if (!anchor) return;
    // After the browser's own try, which was made before the rows were there.
    const { top } = awaited;
    requestAnimationFrame(() => scrollBy(0, anchor.getBoundingClientRect().top - top));
    // Rows that are still to come will move it.
    if (archive.loaded) awaited = null;
  }

  // A reader who has moved on is not brought back.
  for (const type of ["wheel", "touchmove", "pointerdown", "focusin"])
    root.addEventListener(type, () => (awaited = null), { passive: true });

  function place() {
    if (awaited) return awaited;
    const first = scrollY > 0 && [...body.children].find((row) => row.getBoundingClientRect().top > 0);
    return first ? { limit, run: first.dataset.run, top: first.getBoundingClientRect().top } : { limit };
  }

  // The row may be in a part, or among results, that have yet to arrive.
  function returnTo(kept) {
    limit = kept?.limit ?? PAGE;
    awaited = kept?.run ? kept : null;
  }

  function pick(ids) {
    picked = ids;
    places.keepPicked(ids);
    for (const box of body.querySelectorAll("input")) box.checked = ids.includes(box.closest("tr").dataset.run);
    tray.hidden = !ids.length;
    tray.querySelector("span").textContent = ids.length === 1 ? "Select a second run" : "2 runs selected";
    tray.querySelector("a").href = `${archive.base}compare.html?${ids.map((id, at) => `${"ab"[at]}=${id}`).join("&")}`;
  }

  function step(by) {
    const here = document.activeElement.closest("tr[data-run]");
    const next = here ? here[by > 0 ? "nextElementSibling" : "previousElementSibling"] : body.firstElementChild;
    next?.querySelector(".ix-title > a").focus();
  }

  body.addEventListener("change", ({ target }) => {
    const id = target.closest("tr").dataset.run;
    pick(target.checked ? [...picked.slice(-1), id] : picked.filter((other) => other !== id));
  });
  tray.querySelector("button").addEventListener("click", () => pick([]));
  more.addEventListener("click", () => {
    lay((limit += PAGE));
    body.children[limit - PAGE].querySelector(".ix-title > a").focus();
  });
  pick(places.picked());
  return { show, step, place, returnTo };
};
