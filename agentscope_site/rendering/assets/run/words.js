// Marks the words that differ between removed lines and the added lines that follow them.
AgentScope.runParts.markWords = (container) => {
  "use strict";
  const MAX_COMPARISONS = 1_000_000;
  const tokens = (block) => block.textContent.match(/^[+-]|\n|[\p{L}\p{N}_]+|[^\S\n]+|[^]/gmu) ?? [];

  function mark(block, words, kept) {
    const spans = [];
    let end = 0;
    words.forEach((word, at) => {
      const isSign = at === 0 || words[at - 1] === "\n";
      const isIndent = (at === 1 || words[at - 2] === "\n") && !word.trim();
      const start = end;
      end += word.length;
      if (kept.has(at) || isSign || isIndent || word === "\n") return;
      if (spans.at(-1)?.[1] === start) spans.at(-1)[1] = end;
      else spans.push([start, end]);
    });
    const ranges = AgentScope.rangesOf(AgentScope.textNodes(block), spans);
    for (const range of ranges.reverse()) range.surroundContents(AgentScope.el("mark"));
  }

  for (const removed of container.querySelectorAll(".diff > del")) {
    const added = removed.nextSibling;
    if (added?.nodeName !== "INS") continue;
    const [before, after] = [tokens(removed), tokens(added)];
    if (before.length * after.length > MAX_COMPARISONS) continue;
    const kept = AgentScope.sharedItems(before, after);
    const visible = (words) => words.filter((word) => !/^[\s+-]/.test(word)).length;
    // In a rewrite nearly every word differs, and marks would only be noise.
    if (visible(before.filter((_, at) => kept[0].has(at))) < Math.min(visible(before), visible(after)) / 3) continue;
    mark(removed, before, kept[0]);
    mark(added, after, kept[1]);
  }
};
