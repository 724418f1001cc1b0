// What a step opens to, and which of it is the trace's own text. `templates/run/detail.html` has the same shape.
AgentScope.stepDetail = (() => {
  const { el, diffs, pieces } = AgentScope;
  /** @type {Record<string, string | undefined>} */
  const ENTITIES = { "&lt;": "<", "&gt;": ">", "&#34;": '"', "&#39;": "'", "&amp;": "&" };
  const LINE = ":scope > p > :is(code, span), :scope > details:not(.fold) > summary > :is(code, span)";
  const BODY = ":scope > details:not(.fold) > div :is(pre, .prose, code):not(.prose *)";

  /** @type {(html: string | undefined) => DocumentFragment} */
  const parsed = (html) => Object.assign(el("template"), { innerHTML: html ?? "" }).content;

  /** @type {(detail: StepDetail) => RecordedDiff[]} */
  const shownDiffs = (detail) => (detail.diffs ?? []).filter((diff) => !diff.byShell);

  /** @type {(diff: RecordedDiff) => HTMLElement} */
  const drawDiff = (diff) =>
    diffs.draw(diffs.hunksOf(diff), el("code", null, diff.path), diff.note && ` · ${diff.note}`);

  /** @type {(detail: StepDetail) => HTMLElement} */
  const draw = (detail) =>
    el(
      "div",
      null,
      parsed(detail.remarks),
      detail.prose ? el("div", { class: "prose" }, parsed(detail.prose)) : null,
      shownDiffs(detail).map(drawDiff),
      (detail.blocks ?? []).map(([role, parts]) => el("pre", { class: role }, pieces.draw(parts))),
      parsed(detail.facts),
    );

  /**
   * A DOM for every step of a long run would cost far more, and our own HTML is regular.
   * @type {(html: string) => string}
   */
  const plain = (html) =>
    html
      .replace(/<\/(?:p|pre|li|td|th|h3)>/g, "\n")
      .replace(/<[^>]*>/g, "")
      .replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity);

  /** @type {(html: string | undefined) => string[]} */
  const codeIn = (html) => (html?.match(/<code>[^<]*/g) ?? []).map(plain);

  /** @type {(detail: StepDetail) => string} */
  const traceText = (detail) =>
    [
      plain(detail.prose ?? ""),
      ...shownDiffs(detail).flatMap((diff) => [diff.path, ...diff.lines.map(pieces.text)]),
      ...(detail.blocks ?? []).map(([, parts]) => pieces.text(parts)),
      ...codeIn(detail.remarks),
      ...codeIn(detail.facts),
    ].join("\n");

  /**
   * The elements of a row that hold trace text, its line's first.
   * @type {(row: Element) => Element[]}
   */
  const traceParts = (row) => [...row.querySelectorAll(`${LINE}, ${BODY}`)];

  return { draw, traceText, traceParts };
})();
