// The filters and column headings: they report a change of view, and show the current one with its counts.
AgentScope.bindControls = (root, change) => {
  "use strict";
  const { el, format, views, calendar, paths, setChildren } = AgentScope;
  const MOST_OPTIONS = 200;
  const MOST_PATHS = 30;
  const LARGEST_FIRST = ["start", "duration", "files", "cost"];
  const FIXED_CHOICES = { score: views.SCORE_BANDS, verified: ["yes", "no"] };
  const LABELS = {
    score: (band) => `Score ${band.replace("-", "–")}`,
    verified: (answer) => (answer === "yes" ? "Verified" : "Not verified"),
  };
  const form = root.querySelector("#ix-filters");
  const chips = [...form.querySelectorAll("[data-status]")];
  const headings = [...root.querySelectorAll("[data-sort]")];
  const fields = [...form.querySelectorAll("[name]")];
  let countsOf = () => new Map();

  // Among equals, the one seen in the newest run goes first.
  const commonestFirst = (counts) => [...counts].sort((a, b) => b[1] - a[1]).map((entry) => entry[0]);

  function showOptions(select, chosen, counts) {
    const all = FIXED_CHOICES[select.name] ?? commonestFirst(counts);
    const values = new Set([...all.slice(0, MOST_OPTIONS), ...(chosen ? [chosen] : [])]);
    const label = (value) => LABELS[select.name]?.(value) ?? value;
    // A score range typed into the URL is none of the counted bands.
    const tally = (value) =>
      select.name === "score" && !all.includes(value) ? "" : ` (${format.number(counts.get(value) ?? 0)})`;
    // Options are kept, so that a list that is open stays open while runs arrive.
    const [any, ...others] = select.options;
    const known = new Map(others.map((option) => [option.value, option]));
    const options = [...values].map((value) =>
      Object.assign(known.get(value) ?? el("option", { value }), { text: label(value) + tally(value) }),
    );
    if (all.length > MOST_OPTIONS) options.push(el("option", { disabled: true }, "Search for the others by name"));
    setChildren(select, [any, ...options]);
  }

  function suggestPaths() {
    const typed = paths.tidy(form.elements.file.value).toLowerCase();
    const counts = countsOf("file");
    for (const path of counts.keys()) if (!path.toLowerCase().includes(typed)) counts.delete(path);
    const options = commonestFirst(counts)
      .slice(0, MOST_PATHS)
      .map((path) => new Option(format.count(counts.get(path), "run"), path));
    form.querySelector("datalist").replaceChildren(...options);
  }

  function showSort(view) {
    const sort = view.sort || (view.search.trim() ? "" : "-start");
    for (const heading of headings) {
      const direction = { [heading.dataset.sort]: "ascending", [`-${heading.dataset.sort}`]: "descending" }[sort];
      if (direction) heading.setAttribute("aria-sort", direction);
      else heading.removeAttribute("aria-sort");
    }
  }

  function sortBy(heading) {
    const column = heading.dataset.sort;
    const now = heading.getAttribute("aria-sort");
    const descending = now ? now === "ascending" : LARGEST_FIRST.includes(column);
    change({ sort: (descending ? "-" : "") + column });
  }

  function toggleStatus(toggled) {
    const isOn = (chip) => (chip.getAttribute("aria-pressed") === "true") !== (chip === toggled);
    change({
      status: chips
        .filter(isOn)
        .map((chip) => chip.dataset.status)
        .join(","),
    });
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) =>
    change({ [target.name]: target.value }, target.matches("input") ? target.name : undefined),
  );
  form.elements.file.addEventListener("focus", suggestPaths);
  for (const chip of chips) chip.addEventListener("click", () => toggleStatus(chip));
  for (const heading of headings) {
    heading.replaceChildren(el("button", { type: "button", onclick: () => sortBy(heading) }, heading.textContent));
  }
  const unfold = form.querySelector("#ix-unfold");
  unfold.addEventListener("click", () => unfold.setAttribute("aria-expanded", form.classList.toggle("is-unfolded")));

  return function show(view, { counts, filtered }) {
    countsOf = counts;
    for (const field of fields) {
      if (field.options) showOptions(field, view[field.name], counts(field.name));
      if (field.value !== view[field.name]) field.value = view[field.name];
      field.classList.toggle("is-set", view[field.name] !== "");
    }
    const statuses = counts("status");
    for (const chip of chips) {
      chip.setAttribute("aria-pressed", view.status.split(",").includes(chip.dataset.status));
      chip.lastElementChild.textContent = format.number(statuses.get(chip.dataset.status) ?? 0);
    }
    form.querySelector("#ix-zone").textContent = `${calendar.zoneOf(view).replaceAll("_", " ")} time`;
    const folded = form.querySelectorAll("#ix-facets .is-set").length;
    unfold.textContent = folded ? `Filters (${folded})` : "Filters";
    form.querySelector("#ix-clear").hidden = !filtered;
    if (document.activeElement === form.elements.file) suggestPaths();
    showSort(view);
  };
};
