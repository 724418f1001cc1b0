// Searches a shard that `listing/search.py` wrote. The words that the query could mean are picked out of the shard's
// terms; lunr indexes those, and says which runs hold them all and how well each one matches.
AgentScope.shardSearch = (() => {
  const ZERO = "0".charCodeAt(0);
  const HASH = /^[0-9a-f]{7,64}$/;
  const SHORT_HASH = 7;
  const RANKS = { commit: 1000, wholeInOneStep: 20, inOneStep: 10, bestScore: 9 };

  // How closely a term fits a word of the query.
  const FITS = { prefix: 1, part: 2, term: 3, verbatim: 4 };

  // Where the parts of a term meet. In Thai, kana, Han and Hangul, that is anywhere.
  const UNSPACED = "[\\p{sc=Thai}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Han}\\p{sc=Hangul}]";
  const JOINTS = [
    "^|$",
    "(?<=[._/])|(?=[._/])",
    "(?<=\\p{Ll})(?=\\p{Lu})",
    "(?<=[\\p{Lu}\\d])(?=\\p{Lu}\\p{Ll})",
    `(?<=${UNSPACED})|(?=${UNSPACED})`,
  ];
  const JOINT = new RegExp(JOINTS.join("|"), "uy");

  /** @type {(term: string, at: number) => boolean} */
  function isJoint(term, at) {
    JOINT.lastIndex = at;
    return JOINT.test(term);
  }

  /** lunr's word graph merges some words that hold digits, so it is given their full-width forms. */
  const spelledForLunr = (/** @type {string} */ word) => word.replace(/\d/g, (digit) => "０１２３４５６７８９"[+digit]);

  /**
   * The best place in `term` where a part opens with `word`: how it fits, and the text up to that part's end.
   * @type {(term: string, word: QueryWord) => { fit: number, token: string } | null}
   */
  function fitIn(term, { text, pattern, typed }) {
    if (term.length === text.length && term.search(pattern) === 0) {
      return { fit: typed.includes(term) ? FITS.verbatim : FITS.term, token: text };
    }
    let found = null;
    for (const { index, 0: opening } of term.matchAll(pattern)) {
      if (!isJoint(term, index)) continue;
      const end = index + opening.length;
      if (isJoint(term, end)) return { fit: FITS.part, token: text };
      // One letter or digit would be the start of too much.
      if (text.length > 1) found ??= { fit: FITS.prefix, token: text + term.slice(end).split(/[._/]/)[0] };
    }
    return found;
  }

  /** @type {(place: string) => { run: number, steps: number[] }} */
  function decoded(place) {
    const steps = [];
    for (let at = 1, step = 0; at < place.length; at++) {
      step += place.charCodeAt(at) - ZERO;
      steps.push(step);
    }
    return { run: place.charCodeAt(0) - ZERO, steps };
  }

  /**
   * For each run that holds any of the words: its tokens for lunr, and for each word how well each step fits it.
   * @type {(shard: Shard, words: QueryWord[]) => Map<number, Candidate>}
   */
  function candidatesIn(shard, words) {
    /** @type {Map<number, Candidate>} */
    const candidates = new Map();
    const places = shard.places.split("\n");
    shard.terms.split("\n").forEach((term, line) => {
      words.forEach((word, position) => {
        const found = term.search(word.pattern) >= 0 && fitIn(term, word);
        if (!found) return;
        for (const { run, steps } of places[line].split(" ").map(decoded)) {
          /** @type {Candidate} */
          const candidate = candidates.get(run) ?? { tokens: [], fits: words.map(() => new Map()) };
          candidates.set(run, candidate);
          // A token for each of its first few steps gives lunr the word's frequency.
          candidate.tokens.push(...steps.slice(0, 3).map(() => spelledForLunr(found.token)));
          const fits = candidate.fits[position];
          for (const step of steps) fits.set(step, Math.max(found.fit, fits.get(step) ?? 0));
        }
      });
    });
    return candidates;
  }

  /** @type {(candidates: Map<number, Candidate>, words: QueryWord[]) => LunrResult[]} */
  function ranked(candidates, words) {
    const builder = new lunr.Builder();
    builder.field("tokens");
    for (const [run, { tokens }] of candidates) builder.add({ id: run, tokens });
    return builder.build().query((query) => {
      for (const word of words.map(({ text }) => spelledForLunr(text))) {
        query.term(word, { presence: lunr.Query.presence.REQUIRED, wildcard: lunr.Query.wildcard.TRAILING });
        query.term(word, { boost: 10 });
      }
    });
  }

  /**
   * The steps that hold most of the words, the closest first. A word that few steps hold says more.
   * @type {(candidate: Candidate) => Hit}
   */
  function bestSteps({ fits }) {
    const numbers = new Set(fits.flatMap((byStep) => [...byStep.keys()]));
    numbers.delete(0);
    const steps = [...numbers].map((number) => {
      const held = fits.filter((byStep) => byStep.has(number));
      const closeness = held.reduce((sum, byStep) => sum + (byStep.get(number) ?? 0) + 1 / byStep.size, 0);
      return { number, words: held.length, closeness };
    });
    steps.sort((a, b) => b.words - a.words || b.closeness - a.closeness || a.number - b.number);
    const best = steps.filter((step) => step.words === steps[0].words).map((step) => step.number);
    const worstFit = Math.min(...fits.map((byStep) => byStep.get(best[0]) ?? 0));
    if (!worstFit) return { steps: best, rank: 0 };
    return { steps: best, rank: worstFit > FITS.prefix ? RANKS.wholeInOneStep : RANKS.inOneStep };
  }

  /** @type {(shard: Shard, words: QueryWord[]) => Generator<[string, Hit]>} */
  function* wordHits(shard, words) {
    if (words.some((word) => shard.terms.search(word.pattern) < 0)) return;
    const candidates = candidatesIn(shard, words);
    for (const { ref, score } of ranked(candidates, words)) {
      const { steps, rank } = bestSteps(/** @type {Candidate} */ (candidates.get(Number(ref))));
      // Scores from different shards compare only roughly, so they are rounded and the newer run wins a tie.
      yield [shard.runs[Number(ref)].id, { steps, rank: rank + Math.min(Math.round(score / 2), RANKS.bestScore) }];
    }
  }

  /**
   * `git commit` prints a short hash, so the query may be the longer of the two.
   * @type {(shard: Shard, hash: string) => Generator<[string, Hit]>}
   */
  function* commitHits(shard, hash) {
    for (const { id, commits } of shard.runs) {
      const made = commits.find(([printed]) => printed.startsWith(hash) || hash.startsWith(printed));
      if (made) yield [id, { steps: [made[1]], rank: RANKS.commit, commit: made[0] }];
    }
  }

  return (typed, wanted) => {
    const words = wanted.map((text) => ({ text, typed, pattern: new RegExp(text.replaceAll(".", "\\."), "giu") }));
    const hash = wanted.length === 1 && HASH.test(wanted[0]) ? wanted[0] : null;
    return {
      hints: hash ? [hash, hash.slice(0, SHORT_HASH)] : wanted.flatMap((word) => word.split(/[._/]+/)),
      hitsIn: (shard) => new Map([...wordHits(shard, words), ...(hash ? commitHits(shard, hash) : [])]),
    };
  };
})();
