// Searches the shards with lunr, the likeliest and newest first, and reports after each.
AgentScope.openSearch = (archive) => {
  "use strict";
  const { el, load, words, shardSearch } = AgentScope;
  const SHARDS_AHEAD = 6;
  const WORK_MS = 25;
  let library;

  function loadLunr() {
    library ??= new Promise((onload, onerror) => {
      document.head.append(el("script", { src: archive.base + archive.lunr, onload, onerror }));
    });
    return library;
  }

  const loadShard = (path) => load(archive.base + path).catch(archive.reportFailure);

  function start(text, onProgress) {
    const wanted = [...new Set(words.terms(text))];
    const search = { text, wanted, hits: new Map(), searched: 0, done: !wanted.length, stopped: false };
    // Runs with every word in their title go first.
    search.rank = (row) => {
      const hit = search.hits.get(row.id);
      return hit.rank + 100 * (hit.inTitle ??= words.holdsAll(row.title, wanted));
    };
    async function run() {
      const query = shardSearch(text, wanted);
      const [shards] = await Promise.all([AgentScope.shardOrder(archive, query.hints), loadLunr()]);
      const loads = shards.slice(0, SHARDS_AHEAD).map(loadShard);
      let pausedAt = performance.now();
      for (const loading of loads) {
        const shard = await loading;
        if (search.stopped) return;
        if (loads.length < shards.length) loads.push(loadShard(shards[loads.length]));
        if (!shard) continue;
        for (const [id, hit] of query.hitsIn(shard)) search.hits.set(id, hit);
        search.searched += shard.runs.length;
        onProgress();
        // Shards that are already loaded would otherwise be searched without a pause for typing or painting.
        if (performance.now() - pausedAt < WORK_MS) continue;
        await new Promise((resume) => setTimeout(resume));
        pausedAt = performance.now();
      }
    }
    if (!search.done) {
      run()
        .catch(archive.reportFailure)
        .then(() => {
          search.done = true;
          if (!search.stopped) onProgress();
        });
    }
    return search;
  }

  return { start, warm: () => Promise.all([loadLunr(), loadShard(archive.shards[0])]).catch(archive.reportFailure) };
};
