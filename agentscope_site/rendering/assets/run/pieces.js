// Coloured text: drawing it, and finding stretches of it across the elements that colour it.
AgentScope.pieces = {
  // What says that text was omitted is our own label.
  text: (pieces) =>
    pieces.map((piece) => (typeof piece === "string" ? piece : piece[0] === "omitted" ? "" : piece[1])).join(""),
  draw: (pieces) =>
    pieces.map((piece) => (typeof piece === "string" ? piece : AgentScope.el("span", { class: piece[0] }, piece[1]))),
};

AgentScope.textNodes = (container) => {
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  return nodes.filter((node) => !node.parentElement?.matches(".omitted"));
};

// `spans` are starts and ends in the nodes' joined text, in order. Each gives a range in every node that it touches.
AgentScope.rangesOf = (nodes, spans) => {
  const ranges = [];
  let first = 0;
  let nodeStart = 0;
  for (const node of nodes) {
    const nodeEnd = nodeStart + node.length;
    while (first < spans.length && spans[first][1] <= nodeStart) first++;
    for (let at = first; at < spans.length && spans[at][0] < nodeEnd; at++) {
      const range = new Range();
      range.setStart(node, Math.max(spans[at][0] - nodeStart, 0));
      range.setEnd(node, Math.min(spans[at][1], nodeEnd) - nodeStart);
      ranges.push(range);
    }
    nodeStart = nodeEnd;
  }
  return ranges;
};
