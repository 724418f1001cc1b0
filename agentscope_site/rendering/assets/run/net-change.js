// Joins a file's edits into one diff. The trace seldom holds the whole file, so the work is on the stretches that the
// edits show: each as it was before the run, and as it is now. An edit merges with the stretches that it overlaps.
AgentScope.netChange = (() => {
  const CONTEXT = 3;

  /**
   * @typedef {object} Stretch
   * @property {DiffLine[]} before
   * @property {DiffLine[]} after
   * @property {number | null} start The number that its first line has now.
   * @property {boolean} isWholeFile
   */
  /** @typedef {{ stretch: Stretch, offset: number }} Overlap `offset` counts lines from the edit's first. */

  /** @type {(hunk: Hunk) => Stretch} */
  const stretchOf = ({ lines, newStart }) => ({
    before: lines.filter(({ sign }) => sign !== "+"),
    after: lines.filter(({ sign }) => sign !== "-"),
    start: newStart,
    isWholeFile: false,
  });

  /** @type {(lines: DiffLine[]) => string[]} */
  const texts = (lines) => lines.map(({ text }) => text);
  /** @type {(stretch: Stretch) => number} */
  const growth = ({ before, after }) => after.length - before.length;

  /**
   * A formatter may have run between two edits.
   * @type {(line: DiffLine) => string}
   */
  const withoutSpaces = (line) => line.text.replace(/\s+/g, "");

  /**
   * Every offset at which the stretch overlaps what the edit found, and reads the same there.
   * @type {(edit: Stretch, stretch: Stretch) => { offset: number, shared: DiffLine[] }[]}
   */
  function alignments(edit, stretch) {
    const [found, known] = [edit.before.map(withoutSpaces), stretch.after.map(withoutSpaces)];
    const result = [];
    for (let offset = 1 - known.length; offset < found.length; offset++) {
      const [from, to] = [Math.max(offset, 0), Math.min(offset + known.length, found.length)];
      let at = from;
      while (at < to && found[at] === known[at - offset]) at++;
      if (from < to && at === to) result.push({ offset, shared: stretch.after.slice(from - offset, to - offset) });
    }
    return result;
  }

  /**
   * By text alone. Files repeat their braces and blank lines, so a partial overlap must hold a line that the run wrote.
   * @type {(edit: Stretch, stretch: Stretch) => number[]}
   */
  function offsetsByText(edit, stretch) {
    const original = new Set(texts(stretch.before));
    const isTelling = (/** @type {DiffLine[]} */ shared) =>
      shared.length === edit.before.length ||
      (!stretch.isWholeFile && shared.some(({ text }) => /\w/.test(text) && !original.has(text)));
    return alignments(edit, stretch)
      .filter(({ shared }) => isTelling(shared))
      .sort((a, b) => b.shared.length - a.shared.length)
      .map(({ offset }) => offset);
  }

  /**
   * Where the stretch lies in the edit; null if they are apart. It `fits` unless the file changed between the two.
   * @type {(edit: Stretch, stretch: Stretch) => { offset: number | null, fits: boolean }}
   */
  function locate(edit, stretch) {
    if (edit.start === null || stretch.start === null) {
      const [offset = null] = offsetsByText(edit, stretch);
      return { offset, fits: offset !== null || !stretch.isWholeFile };
    }
    const expected = stretch.start - edit.start;
    const [from, to] = [Math.max(expected, 0), Math.min(expected + stretch.after.length, edit.before.length)];
    if (from > to) return { offset: null, fits: !stretch.isWholeFile };
    const agrees = edit.before
      .slice(from, to)
      .every((line, at) => withoutSpaces(line) === withoutSpaces(stretch.after[from + at - expected]));
    if (agrees) return { offset: expected, fits: true };
    const nearest = offsetsByText(edit, stretch).sort((a, b) => Math.abs(a - expected) - Math.abs(b - expected));
    return { offset: nearest[0] ?? null, fits: false };
  }

  /**
   * A search and replace may start and end within a line. This gives it the rest of those lines.
   * @type {(edit: Stretch, stretches: Stretch[]) => Stretch}
   */
  function onWholeLines(edit, stretches) {
    const sought = texts(edit.before).join("\n");
    if (edit.start !== null || !sought) return edit;
    const known = stretches.map(({ after }) => texts(after).join("\n")).join("\n");
    const at = known.indexOf(sought);
    if (at < 0 || known.includes(sought, at + 1)) return edit;
    const head = known.slice(0, at).split("\n").pop() ?? "";
    const [tail] = known.slice(at + sought.length).split("\n", 1);
    if (!head && !tail) return edit;
    /** @type {(lines: DiffLine[]) => DiffLine[]} */
    const widened = (lines) =>
      (lines.length ? lines : [{ sign: "+", pieces: [], text: "" }]).map((line, place, all) => {
        const [start, end] = [place ? "" : head, place < all.length - 1 ? "" : tail];
        return { sign: line.sign, pieces: [start, ...line.pieces, end], text: start + line.text + end };
      });
    return { ...edit, before: widened(edit.before), after: widened(edit.after) };
  }

  /**
   * `overlaps` are in order, and do not overlap one another.
   * @type {(edit: Stretch, overlaps: Overlap[]) => Stretch}
   */
  function merged(edit, overlaps) {
    const [first, last] = [overlaps[0], overlaps[overlaps.length - 1]];
    const head = first.stretch.after.slice(0, Math.max(-first.offset, 0));
    const tail = last.stretch.after.slice(edit.before.length - last.offset);
    /** @type {DiffLine[][]} */
    const before = [];
    let reached = 0;
    for (const { stretch, offset } of overlaps) {
      before.push(edit.before.slice(reached, Math.max(offset, 0)), stretch.before);
      reached = offset + stretch.after.length;
    }
    const start = edit.start ?? (first.stretch.start === null ? null : first.stretch.start - first.offset);
    return {
      before: [...before.flat(), ...edit.before.slice(reached)],
      after: [...head, ...edit.after, ...tail],
      start: start === null ? null : start - head.length,
      isWholeFile: overlaps.some(({ stretch }) => stretch.isWholeFile),
    };
  }

  /** @type {(stretches: Stretch[], hunk: Hunk) => { stretches: Stretch[], fits: boolean }} */
  function applied(stretches, hunk) {
    const edit = onWholeLines(stretchOf(hunk), stretches);
    const located = stretches.map((stretch) => ({ stretch, ...locate(edit, stretch) }));
    const candidates = located.flatMap(({ stretch, offset }) => (offset === null ? [] : [{ stretch, offset }]));
    /** @type {Overlap[]} */
    const overlaps = [];
    for (const overlap of candidates.sort((a, b) => a.offset - b.offset)) {
      const previous = overlaps.at(-1);
      if (!previous || previous.offset + previous.stretch.after.length <= overlap.offset) overlaps.push(overlap);
    }
    const result = overlaps.length ? merged(edit, overlaps) : edit;
    const others = stretches.filter((stretch) => !overlaps.some((overlap) => overlap.stretch === stretch));
    for (const other of others) {
      if (other.start !== null && result.start !== null && other.start > result.start) other.start += growth(edit);
    }
    const place = overlaps.length ? stretches.indexOf(overlaps[0].stretch) : others.length;
    return { stretches: others.toSpliced(place, 0, result), fits: located.every(({ fits }) => fits) };
  }

  /**
   * Comparing the two ends afresh drops whatever the run changed and then changed back.
   * @type {(stretch: Stretch) => DiffLine[]}
   */
  function compared({ before, after }) {
    const [keptBefore, keptAfter] = AgentScope.sharedItems(texts(before), texts(after));
    const lines = [];
    for (let i = 0, j = 0; i < before.length || j < after.length; ) {
      if (i < before.length && !keptBefore.has(i)) lines.push({ ...before[i++], sign: "-" });
      else if (!keptAfter.has(j)) lines.push({ ...after[j++], sign: "+" });
      else {
        lines.push({ ...after[j++], sign: " " });
        i++;
      }
    }
    return lines;
  }

  /**
   * The changed lines with a little context.
   * @type {(lines: DiffLine[], oldStart: number | null, newStart: number | null) => Hunk[]}
   */
  function trimmed(lines, oldStart, newStart) {
    const isShown = lines.map((_, at) =>
      lines.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some(({ sign }) => sign !== " "),
    );
    /** @type {Hunk[]} */
    const hunks = [];
    lines.forEach((line, at) => {
      if (isShown[at] && !isShown[at - 1]) hunks.push({ oldStart, newStart, heading: "", lines: [] });
      if (isShown[at]) hunks[hunks.length - 1].lines.push(line);
      if (oldStart !== null && line.sign !== "+") oldStart++;
      if (newStart !== null && line.sign !== "-") newStart++;
    });
    return hunks;
  }

  /**
   * One edit in an unknown place may have moved any line, so either all have numbers or none.
   * @type {(stretches: Stretch[], fits: boolean) => Hunk[]}
   */
  function hunksOf(stretches, fits) {
    const isPlaced = stretches.every(({ start }) => start !== null);
    const ordered = isPlaced ? stretches.toSorted((a, b) => Number(a.start) - Number(b.start)) : stretches;
    let shift = 0;
    return ordered.flatMap((stretch) => {
      const newStart = isPlaced && fits ? stretch.start : null;
      const oldStart = newStart === null ? null : newStart - shift;
      shift += growth(stretch);
      return trimmed(compared(stretch), oldStart, newStart);
    });
  }

  return (diffs) => {
    const [first] = diffs;
    if (diffs.length === 1) return { hunks: AgentScope.diffs.hunksOf(first), note: first.note, fits: true };
    /** @type {Stretch[]} */
    let stretches = [];
    let { note } = first;
    let fits = true;
    for (const diff of diffs) {
      const hunks = AgentScope.diffs.hunksOf(diff);
      if (diff.change === "update") {
        for (const hunk of hunks) {
          const next = applied(stretches, hunk);
          stretches = next.stretches;
          fits &&= next.fits;
        }
        continue;
      }
      // The whole file was written or deleted, so nothing of the earlier edits is left.
      const after = diff.change === "delete" ? [] : hunks.flatMap((hunk) => stretchOf(hunk).after);
      stretches = [{ before: [], after, start: 1, isWholeFile: true }];
      fits = true;
      note = first.change === "add" && diff.change !== "delete" ? first.note : diff.note;
    }
    return { hunks: hunksOf(stretches, fits), note, fits };
  };
})();
