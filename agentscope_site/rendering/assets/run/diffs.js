// Reads a recorded diff into hunks, and draws hunks with their colours and line numbers.
AgentScope.diffs = (() => {
  const { el, pieces } = AgentScope;
  const NUMBERED_HEADER = /^@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)/;
  /** @type {Record<string, "ins" | "del" | undefined>} */
  const TAGS = { "+": "ins", "-": "del" };

  /** @type {(heading: string) => Hunk} */
  const unnumbered = (heading) => ({ oldStart: null, newStart: null, heading: heading.trim(), lines: [] });

  /** @type {(header: string) => Hunk} */
  function hunkAt(header) {
    const [, oldStart, oldSize, newStart, newSize, heading] = header.match(NUMBERED_HEADER) ?? [];
    if (!oldStart) return unnumbered(header.replace(/^@/, ""));
    // A side that has no lines names the line before it.
    return {
      ...unnumbered(heading),
      oldStart: Number(oldStart) + (oldSize === "0" ? 1 : 0),
      newStart: Number(newStart) + (newSize === "0" ? 1 : 0),
    };
  }

  /** @type {(diff: RecordedDiff) => Hunk[]} */
  function hunksOf(diff) {
    let hunk = diff.change === "update" ? unnumbered("") : { ...unnumbered(""), oldStart: 1, newStart: 1 };
    const hunks = [hunk];
    for (const [sign, ...parts] of diff.lines) {
      const [first] = parts;
      const omission = Array.isArray(first) && first[0] === "omitted" ? first[1] : "";
      const text = pieces.text(parts);
      if (sign === "@" || omission) {
        hunk = omission ? unnumbered(omission) : hunkAt(text);
        hunks.push(hunk);
      } else if (sign in TAGS || sign === " ") {
        hunk.lines.push({ sign, pieces: parts, text });
      } else if (sign !== "\\") {
        // Some tools leave the sign off a line of context.
        hunk.lines.push({ sign: " ", pieces: [sign + text], text: sign + text });
      }
    }
    return hunks.filter(({ lines }) => lines.length);
  }

  /**
   * The old and the new number of each line; "" on a side that lacks the line, or is not numbered.
   * @type {(hunk: Hunk) => string[][]}
   */
  function lineNumbers({ oldStart, newStart, lines }) {
    return lines.map(({ sign }) => [
      oldStart === null || sign === "+" ? "" : String(oldStart++),
      newStart === null || sign === "-" ? "" : String(newStart++),
    ]);
  }

  /**
   * Neighbouring lines of one sign share an element. The numbers are attributes, so that they are never copied.
   * @type {(hunk: Hunk, numbers: string[][], digits: number) => HTMLElement[]}
   */
  function drawLines({ lines }, numbers, digits) {
    /** @type {HTMLElement[]} */
    const blocks = [];
    lines.forEach((line, at) => {
      if (line.sign !== lines[at - 1]?.sign) blocks.push(el(TAGS[line.sign] ?? "span"));
      const gutter = digits ? numbers[at].map((number) => number.padStart(digits)).join(" ") : null;
      const row = el("span", { class: "line", "data-numbers": gutter }, line.sign, pieces.draw(line.pieces), "\n");
      blocks[blocks.length - 1].append(row);
    });
    return blocks;
  }

  /** @type {(hunks: Hunk[], ...caption: Child[]) => HTMLElement} */
  function draw(hunks, ...caption) {
    const numbers = hunks.map(lineNumbers);
    const digits = numbers.flat(2).reduce((most, number) => Math.max(most, number.length), 0);
    const block = el("pre", { class: "diff" });
    block.style.setProperty("--gutter", digits ? `${2 * digits + 3}ch` : "0ch");
    hunks.forEach((hunk, at) => {
      if (at || hunk.heading) block.append(el("i", null, `${hunk.heading}\n`));
      block.append(...drawLines(hunk, numbers[at], digits));
    });
    return el("figure", null, el("figcaption", null, caption), hunks.length > 0 && block);
  }

  return { hunksOf, draw };
})();
