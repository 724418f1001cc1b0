// Splits a query as `listing/words.py` splits a run.
AgentScope.words = (() => {
  "use strict";
  const TERM_LENGTH = 200;
  const WORD = /[\p{L}\p{N}]+(?:[._/]+[\p{L}\p{N}]+)*/gu;

  const fold = (text) =>
    text
      .normalize("NFKD")
      .replace(/[\u0300-\u036f]/g, "")
      .normalize("NFC");

  function terms(text) {
    const words = fold(text.replaceAll("\\", "/")).match(WORD) ?? [];
    return words.map((word) => [...word].slice(0, TERM_LENGTH).join("").toLowerCase());
  }

  function holdsAll(text, wanted) {
    const folded = fold(text).toLowerCase();
    return wanted.every((term) => folded.includes(term));
  }

  // `text` as nodes, with the terms marked.
  function marked(text, wanted) {
    if (!wanted.length) return [text];
    const pattern = wanted.map((term) => term.replaceAll(".", "\\.")).join("|");
    const pieces = text.split(new RegExp(`((?:${pattern})+)`, "iu"));
    return pieces.map((piece, place) => (place % 2 ? AgentScope.el("mark", null, piece) : piece));
  }

  return { terms, holdsAll, marked };
})();
