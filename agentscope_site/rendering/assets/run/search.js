// Search over the trace's whole text, whether or not it is in the page yet. The page's own labels never match.
AgentScope.runParts.search = (page, { steps }) => {
  const { el, stepDetail, textNodes, rangesOf } = AgentScope;
  const MAX_SNIPPETS = 300;
  const MAX_HIGHLIGHTS = 3000;
  const texts = new Map();
  let pattern = null;
  let matches = [];

  // The first line is the row's own.
  async function textOf(number) {
    const row = steps.rows.get(number);
    const detail = await steps.detail(number);
    const [line, ...body] = stepDetail.traceParts(row).map((part) => textNodes(part).map((node) => node.data).join(""));
    return [line, ...(detail ? [stepDetail.traceText(detail)] : body)].join("\n");
  }

  async function readTexts() {
    await steps.readAll();
    const unread = [...steps.rows.keys()].filter((number) => !texts.has(number));
    const read = async (number) => texts.set(number, await textOf(number));
    await Promise.all(unread.map(read));
  }

  const literal = (term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");

  function holding(terms, quantifier) {
    const patterns = terms.map((term) => new RegExp(literal(term), "i"));
    const found = [...texts].filter(([, text]) => patterns[quantifier]((one) => one.test(text)));
    return {
      numbers: new Set(found.map(([number]) => number)),
      pattern: new RegExp(terms.map(literal).join("|"), "gi"),
    };
  }

  // The steps that hold every word; quotes make a phrase. The archive's search is looser, and its links must
  // still lead somewhere: failing that, any word will do, and then the words without their punctuation.
  async function find(query) {
    const terms = [...query.matchAll(/"([^"]+)"|(\S+)/g)].map(([, phrase, word]) => phrase ?? word);
    if (!terms.length) return null;
    await readTexts();
    const exact = holding(terms, "every");
    if (exact.numbers.size) return exact;
    const some = holding(terms, "some");
    const loose = some.numbers.size ? some : holding(query.match(/[\p{L}\p{N}_]+/gu) ?? terms, "every");
    return { ...loose, loose: loose.numbers.size > 0 };
  }

  function snippet(number) {
    const text = texts.get(number);
    const at = text.search(pattern);
    if (at < text.indexOf("\n")) return;
    const start = Math.max(text.lastIndexOf("\n", at) + 1, at - (innerWidth < 760 ? 15 : 60));
    const line = text.slice(start, at + 160).split("\n")[0];
    steps.detailsOf(steps.rows.get(number))?.after(el("samp", {}, line.trim()));
  }

  function rangesIn(part) {
    const nodes = textNodes(part);
    const text = nodes.map((node) => node.data).join("");
    const spans = [];
    for (const match of text.matchAll(pattern)) {
      if (spans.push([match.index, match.index + match[0].length]) >= MAX_HIGHLIGHTS) break;
    }
    return rangesOf(nodes, spans);
  }

  function highlight() {
    if (!CSS.highlights) return;
    const found = new Highlight();
    const rows = matches.map((number) => steps.rows.get(number)).filter((row) => row.isConnected);
    const opened = rows.filter((row) => steps.detailsOf(row)?.open);
    for (const row of new Set([...opened, ...rows])) {
      if (found.size >= MAX_HIGHLIGHTS) break;
      const parts = [...stepDetail.traceParts(row), ...row.querySelectorAll(":scope > samp")];
      for (const range of parts.flatMap(rangesIn)) found.add(range);
    }
    CSS.highlights.set("as-match", found);
  }

  // Shows where `result` matched in the steps that the filters left.
  function show(result, numbers) {
    for (const number of matches) steps.rows.get(number).querySelector(":scope > samp")?.remove();
    pattern = result?.pattern;
    matches = result ? numbers : [];
    matches.slice(0, MAX_SNIPPETS).forEach(snippet);
    highlight();
  }

  // A match can lie far down a block that scrolls.
  function scrollToMatch({ target }) {
    if (!pattern) return;
    highlight();
    for (const block of target.querySelectorAll("pre")) {
      const [range] = block.scrolledFor === pattern ? [] : rangesIn(block);
      if (!range || !block.offsetHeight) continue;
      block.scrolledFor = pattern;
      block.scrollTop += range.getBoundingClientRect().top - block.getBoundingClientRect().top - 60;
    }
  }

  page.on("shown", highlight);
  page.on("opened", scrollToMatch);
  return { find, show };
};
