// Starts the compare page: shows the runs that the URL names, and a picker for any that it does not.
(async () => {
  "use strict";
  const { el, format, words } = AgentScope;
  const CHOICES = 8;
  const root = document.getElementById("as-compare");
  if (!root) return;
  const archive = AgentScope.openArchive(root);
  const given = new URLSearchParams(location.search);
  const ids = { a: given.get("a") ?? "", b: given.get("b") ?? "" };
  const other = { a: "b", b: "a" };
  let turn = 0;
  let drawn = {};

  const badge = (row) =>
    el("span", { class: `as-badge is-${row.status}` }, row.status, row.score == null ? "" : ` · ${row.score}/100`);
  const startingWith = (id) => (id ? archive.rows.filter((row) => row.id.startsWith(id)) : []);

  function rowOf(side) {
    const found = startingWith(ids[side]);
    return found.length === 1 ? found[0] : found.find((row) => row.id === ids[side]);
  }

  function choose(changes) {
    Object.assign(ids, changes);
    const address = new URL(location);
    address.search = new URLSearchParams(Object.entries(ids).filter(([, id]) => id));
    history.replaceState(history.state, "", address);
    return draw();
  }

  // Runs on the same task, branch or files are the likeliest partners.
  function likeness(row, partner) {
    if (!partner) return 0;
    const sharesFile = row.files.some((path) => partner.files.includes(path));
    return 4 * (row.title === partner.title) + 2 * sharesFile + (row.branch != null && row.branch === partner.branch);
  }

  function listChoices(side) {
    const picker = root.querySelector(`#cmp-${side} .cmp-picker`);
    const wanted = words.terms(picker.querySelector("input").value);
    const partner = rowOf(other[side]);
    const fits = (row) =>
      row !== partner && words.holdsAll(`${row.title} ${row.branch ?? ""} ${row.agent} ${row.id}`, wanted);
    const ranked = archive.rows
      .filter(fits)
      .map((row) => [likeness(row, partner), row])
      .sort(([a], [b]) => b - a);
    const items = ranked.slice(0, CHOICES).map(([, row]) => {
      const about = el("small", null, row.agent, row.start && ` · ${format.date(new Date(row.start))}`);
      const onclick = () => choose({ [side]: row.id });
      const title = el("span", null, format.sentence(row.title));
      return el("li", null, el("button", { type: "button", onclick }, badge(row), title, about));
    });
    const advice = wanted.length
      ? "No run matches. Try fewer words."
      : "There is no other run. Add a trace to the archive first.";
    picker.querySelector("ul").replaceChildren(...(items.length ? items : [el("li", { class: "as-muted" }, advice)]));
  }

  function showSide(side, run) {
    const [chosen, picker] = root.querySelector(`#cmp-${side}`).children;
    chosen.hidden = !run;
    picker.hidden = Boolean(run);
    if (run) {
      const onclick = () => choose({ [side]: "" }).then(() => picker.querySelector("input").focus());
      const change = el(
        "button",
        { type: "button", class: "ix-link", "aria-label": `Change run ${side.toUpperCase()}`, onclick },
        "Change",
      );
      return chosen.replaceChildren(
        el("div", { class: "cmp-label" }, el("b", null, side.toUpperCase()), badge(run.row), change),
        el("a", { class: "cmp-title", href: run.url() }, format.sentence(run.row.title)),
        el(
          "a",
          { class: "cmp-verdict", href: run.url(run.outline.verdict_step) },
          format.sentence(run.outline.verdict),
        ),
      );
    }
    const problem = picker.querySelector(".ix-error");
    problem.hidden = !ids[side] || Boolean(rowOf(side));
    problem.textContent = startingWith(ids[side]).length
      ? `Several runs have an id that starts with “${ids[side]}”. Choose one below.`
      : `No run in this archive has the id “${ids[side]}”. It may not be published yet, or be part of another run. Choose one below.`;
    listChoices(side);
  }

  async function loadRun(side) {
    const row = rowOf(side);
    const outline = row && (await archive.outline(row.id).catch(archive.reportFailure));
    return outline && { row, outline, estimate: archive.estimate, url: (step) => archive.runUrl(row.id, step) };
  }

  async function draw() {
    const mine = ++turn;
    root.dataset.state = "loading";
    drawn = { a: rowOf("a"), b: rowOf("b") };
    const runs = await Promise.all(["a", "b"].map(loadRun));
    if (mine !== turn) return;
    showSide("a", runs[0]);
    showSide("b", runs[1]);
    root.querySelector("#cmp-body").replaceChildren(...(runs.every(Boolean) ? AgentScope.drawComparison(runs) : []));
    root.dataset.state = "ready";
  }

  for (const side of "ab") root.querySelector(`#cmp-${side} input`).addEventListener("input", () => listChoices(side));
  root.querySelector("#cmp-swap").addEventListener("click", () => choose({ a: ids.b, b: ids.a }));
  archive.followUpdates(() => [..."ab"].some((side) => rowOf(side) !== drawn[side]) && draw());
  await archive.loadRows();
  await draw();
})();
