// The places, on each side, of the longest sequence of items that two lists share. Lines and words both use it.
AgentScope.sharedItems = (before, after) => {
  // Beyond this many, only the shared start and end are found.
  const MAX_COMPARISONS = 4_000_000;
  /** @type {[Set<number>, Set<number>]} */
  const shared = [new Set(), new Set()];
  /** @type {(i: number, j: number) => void} */
  const pair = (i, j) => {
    shared[0].add(i);
    shared[1].add(j);
  };

  let start = 0;
  let [beforeEnd, afterEnd] = [before.length, after.length];
  for (; start < beforeEnd && start < afterEnd && before[start] === after[start]; start++) pair(start, start);
  while (start < beforeEnd && start < afterEnd && before[beforeEnd - 1] === after[afterEnd - 1]) {
    pair(--beforeEnd, --afterEnd);
  }
  if ((beforeEnd - start) * (afterEnd - start) > MAX_COMPARISONS) return shared;

  const width = afterEnd - start + 1;
  const lengths = new Uint16Array((beforeEnd - start + 1) * width);
  /** @type {(i: number, j: number) => number} */
  const cell = (i, j) => (i - start) * width + j - start;
  for (let i = beforeEnd - 1; i >= start; i--) {
    for (let j = afterEnd - 1; j >= start; j--) {
      const skipping = Math.max(lengths[cell(i + 1, j)], lengths[cell(i, j + 1)]);
      lengths[cell(i, j)] = before[i] === after[j] ? lengths[cell(i + 1, j + 1)] + 1 : skipping;
    }
  }
  for (let i = start, j = start; i < beforeEnd && j < afterEnd; ) {
    if (before[i] === after[j]) pair(i++, j++);
    else if (lengths[cell(i + 1, j)] >= lengths[cell(i, j + 1)]) i++;
    else j++;
  }
  return shared;
};
