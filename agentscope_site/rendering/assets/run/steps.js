// The steps' rows, and their loading from side files. Those hold data, and HTML that our templates rendered.
AgentScope.runParts.steps = (page) => {
  "use strict";
  const { el, load, runParts, stepDetail } = AgentScope;
  const rows = new Map();
  const numbers = new Map();
  const gaps = page.all(".gap").map((node) => ({ node, first: +node.dataset.first, last: +node.dataset.last }));
  const numberOf = (row) => Number(row.firstChild.textContent);
  const detailsOf = (row) => row.querySelector(":scope > details:not(.fold)");

  function parse(html) {
    return Object.assign(el("template"), { innerHTML: html }).content;
  }

  function register(container) {
    for (const row of container.querySelectorAll(".step")) {
      rows.set(numberOf(row), row);
      numbers.set(row.id, numberOf(row));
    }
    for (const former of container.querySelectorAll(".step > span[id]")) numbers.set(former.id, numberOf(former.parentNode));
  }

  // A gap's rows are read first and only later put in the page, so that a search need not lay out all of them.
  async function readGap(gap) {
    const html = await load(gap.node.dataset.src);
    if (!gap.content) register((gap.content = parse(html)));
  }

  async function showGap(gap) {
    await readGap(gap);
    if (!gap.node.isConnected) return;
    gap.node.replaceWith(gap.content);
    page.emit("shown");
  }

  const readAll = () => Promise.all(gaps.map(readGap));

  async function row(number) {
    const gap = gaps.find(({ first, last }) => first <= number && number <= last);
    if (gap) await showGap(gap);
    return rows.get(number);
  }

  async function byId(id) {
    if (!numbers.has(id)) await readAll();
    return numbers.get(id);
  }

  // Nothing where the page itself holds all of the detail.
  async function detail(number) {
    const [, file] = page.data.details?.findLast(([first]) => first <= number) ?? [];
    return file && (await load(file))[number];
  }

  function enhance(container) {
    runParts.markWords(container);
    // A block that scrolls must be reachable by keyboard.
    for (const block of container.querySelectorAll("pre, table")) block.tabIndex = 0;
  }

  async function fill(step) {
    const details = detailsOf(step);
    // A diff that came in the page is drawn again, with its colours and line numbers.
    const isWanting = !details.enhanced && (!details.children[1] || details.querySelector("figure"));
    const data = isWanting && (await detail(numberOf(step)));
    if (!details.enhanced) {
      details.enhanced = true;
      if (data) details.children[1]?.remove();
      if (data) details.append(stepDetail.draw(data));
      enhance(details);
      // A runner prints its verdict last.
      const output = details.querySelector(".output");
      if (output && step.querySelector("summary > em[class^=is-]")) output.scrollTop = output.scrollHeight;
    }
    details.dispatchEvent(new Event("opened", { bubbles: true }));
  }

  // Opens a step and every fold around it.
  async function open(number) {
    const step = await row(number);
    for (let fold = step.closest(".fold"); fold; fold = fold.parentNode.closest(".fold")) fold.open = true;
    const details = detailsOf(step);
    if (!details) return;
    details.open = true;
    await fill(step);
  }

  function label(number) {
    const line = rows.get(number)?.querySelector("summary, p");
    const words = [...(line?.querySelectorAll(":scope > :is(b, code, span, em)") ?? [])];
    return words.map((part) => part.textContent).join(" ");
  }

  function onToggle({ target }) {
    const step = target.parentNode;
    if (target.open && step?.matches(".step") && target === detailsOf(step)) fill(step).catch(page.loadFailed);
  }

  const nearing = new IntersectionObserver(
    (entries) => {
      const near = new Set(entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target));
      for (const gap of gaps) if (near.has(gap.node)) showGap(gap).catch(page.loadFailed);
    },
    { rootMargin: "600px" },
  );
  for (const { node, first, last } of gaps) {
    node.style.setProperty("--rows", last - first + 1);
    nearing.observe(node);
  }
  const asides = parse(page.data.asides ?? "").children;
  page.all(".turn > hr").forEach((place, at) => place.replaceWith(...asides[at].children));
  register(page.root);
  page.root.addEventListener("toggle", onToggle, true);

  const total = page.data.times.length;
  return { total, rows, gaps, numberOf, detailsOf, parse, readAll, row, byId, detail, enhance, open, label };
};
