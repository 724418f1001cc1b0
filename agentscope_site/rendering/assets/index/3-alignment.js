// Lines up the tool calls of two runs.
AgentScope.align = (() => {
  "use strict";
  const MOST_CELLS = 30e6;

  // The same rule as `Line.action` in `listing/outline.py`.
  function actionNumbers(...runs) {
    const numbers = new Map();
    const numberOf = (key) => numbers.get(key) ?? numbers.set(key, numbers.size).get(key);
    return runs.map((calls) =>
      calls.map((call) => numberOf(JSON.stringify([call.kind, call.label, call.outcome, call.digest, call.result]))),
    );
  }

  // The places of a longest common subsequence. Where runs are too long for the table, only their opening is matched.
  function commonPlaces(a, b) {
    const width = b.length + 1;
    const fits = (a.length + 1) * width <= MOST_CELLS;
    const lengths = new Uint16Array(fits ? (a.length + 1) * width : 0);
    for (let i = fits ? a.length - 1 : -1; i >= 0; i--) {
      for (let j = b.length - 1, at = i * width + j; j >= 0; j--, at--) {
        lengths[at] = a[i] === b[j] ? lengths[at + width + 1] + 1 : Math.max(lengths[at + width], lengths[at + 1]);
      }
    }
    const places = [];
    for (let i = 0, j = 0; i < a.length && j < b.length;) {
      if (a[i] === b[j]) places.push([i++, j++]);
      else if (!fits) break;
      else if (lengths[(i + 1) * width + j] >= lengths[i * width + j + 1]) i++;
      else j++;
    }
    return places;
  }

  // Pairs { a, b, same }, in order. Between two shared calls, the others stand side by side.
  return (a, b) => {
    const pairs = [];
    let [i, j] = [0, 0];
    for (const [nextA, nextB] of [...commonPlaces(...actionNumbers(a, b)), [a.length, b.length]]) {
      while (i < nextA || j < nextB)
        pairs.push({ a: i < nextA ? a[i++] : null, b: j < nextB ? b[j++] : null, same: false });
      if (i < a.length) pairs.push({ a: a[i++], b: b[j++], same: true });
    }
    return pairs;
  };
})();
