// Draws the row that `listing/row.html` renders, and adds the steps behind a search or a file's history.
AgentScope.rowDrawer = (archive) => {
  "use strict";
  const { el, format, words } = AgentScope;
  const STEPS_SHOWN = 2;
  const cell = (name, ...children) => el("td", { class: `ix-${name}` }, ...children);
  const figure = (name, value, write) =>
    value == null ? cell(`${name} is-unrecorded`, "–") : cell(name, write(value));
  const small = (...children) => el("small", null, ...children);

  // An outline is a request of its own, so it is loaded only for a row that comes into view.
  const nearView = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearView.unobserve(target);
        archive.outline(target.dataset.run).then(target.explain, archive.reportFailure);
      }
    },
    { rootMargin: "400px" },
  );

  function matchingSteps(row, outline, search) {
    const steps = search.hits
      .get(row.id)
      .steps.map((number) => outline.steps[number - 1])
      .filter(Boolean);
    const shows = (step) => words.holdsAll(step.label, search.wanted);
    return steps.sort((a, b) => shows(b) - shows(a)).slice(0, STEPS_SHOWN);
  }

  function stepLink(row, step, search) {
    const { commit } = search.hits.get(row.id);
    const href = archive.runUrl(row.id, step.id, commit ?? search.text);
    return el(
      "a",
      { href },
      el("b", null, `Step ${step.number}`),
      commit ? [" made commit ", el("mark", null, commit), ": "] : ` ${step.kind}${step.label && ": "}`,
      words.marked(step.label, search.wanted),
    );
  }

  function fileLine(row, file) {
    const edit = el("a", { href: archive.runUrl(row.id, file.last_edit) }, el("b", null, file.size));
    return el(
      "span",
      null,
      edit,
      " ",
      AgentScope.fileEvidence(file, (step) => archive.runUrl(row.id, step)),
    );
  }

  function explainLater(node, row, search, path) {
    const detail = node.appendChild(cell("detail"));
    node.explain = (outline) => {
      const file = outline.files.find((changed) => changed.path === path);
      const steps = search ? matchingSteps(row, outline, search) : [];
      const links = steps.map((step) => stepLink(row, step, search));
      detail.append(...(file ? [fileLine(row, file)] : []), ...links);
      if (links.length) node.querySelector(".ix-title > a").href = links[0].getAttribute("href");
    };
    nearView.observe(node);
  }

  function findingCell(row) {
    return cell(
      "finding",
      row.rules.length > 0 && el("span", { class: `ix-rule is-${row.severity}` }, row.rules[0]),
      row.rules.length > 1 &&
        el("span", { class: "ix-others", title: row.rules.slice(1).join(", ") }, `+${row.rules.length - 1}`),
      small(el("a", { href: archive.runUrl(row.id, row.step) }, format.sentence(row.reason))),
    );
  }

  function pullLink({ pr, reviewed }) {
    return pr && (reviewed ? el("a", { href: `${archive.base}pulls/${pr}/index.html` }, `PR #${pr}`) : `PR #${pr}`);
  }

  const costText = (row) => el("span", { title: row.cost_estimated && archive.estimate }, row.cost_text);
  const moment = (iso) => el("time", { datetime: iso }, format.date(new Date(iso)), " ", small(format.time(iso)));

  return function draw(row, search, path) {
    const hit = search?.hits.get(row.id);
    const inSteps = hit?.steps.length > 0;
    const href = archive.runUrl(row.id, null, inSteps && (hit.commit ?? search.text));
    const title = format.sentence(row.title, (piece) => words.marked(piece, search?.wanted ?? []));
    const node = el(
      "tr",
      { class: `is-${row.status}`, "data-run": row.id },
      cell("pick", el("input", { type: "checkbox", "aria-label": `Compare ${row.title}` })),
      figure("score", row.score, String),
      cell(
        "status",
        el("span", { class: "as-badge" }, row.status),
        row.shrunk && el("span", { class: "ix-tag" }, "shortened"),
      ),
      cell("title", el("a", { href, title: row.title }, title)),
      findingCell(row),
      cell("agent", row.agent, small(row.model), row.person && small("by ", row.person)),
      cell("branch", row.branch, small(pullLink(row), row.pr && row.project && " · ", row.project)),
      figure("start", row.start, moment),
      figure("duration", row.duration_text, String),
      cell("files", String(row.files.length)),
      figure("cost", row.cost, () => costText(row)),
    );
    if (inSteps || path) explainLater(node, row, inSteps && search, path);
    return node;
  };
};

// Whether a passing test followed a file's last edit.
AgentScope.fileEvidence = (file, stepUrl) => {
  const { el } = AgentScope;
  if (file.tone === "unassessed") return el("span", { class: "as-muted" }, file.evidence);
  const href = file.shown_by && stepUrl(file.shown_by);
  return el(href ? "a" : "span", { class: `ix-rule is-${file.tone}`, href }, file.evidence);
};
