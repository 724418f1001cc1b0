// Runs before a page's own scripts. Times are in milliseconds, up to the frame that shows the result.
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));

async function when(condition) {
  while (!condition()) await painted();
  return painted();
}

// The browser's own time for it. Asking after each frame would add whatever script runs before the next one.
function firstPaintOf(selector) {
  // A script may draw the element anew before it has been painted.
  const arrivals = new MutationObserver(() => document.querySelector(selector)?.setAttribute("elementtiming", "first"));
  arrivals.observe(document, { childList: true, subtree: true });
  return new Promise((done) => {
    new PerformanceObserver((list) => {
      arrivals.disconnect();
      done(list.getEntries()[0].renderTime);
    }).observe({ type: "element" });
  });
}

const isThere = (selector) => () => document.querySelector(selector);
const firstRows = firstPaintOf("#ix-runs tbody td.ix-score");
const runIsReady = when(isThere(".as-run.ready"));

window.timeFirstRows = () => firstRows;
window.timeRunPage = async () => ({ usable: await runIsReady });

window.timeIndex = async (word) => {
  const isReady = isThere("#as-index[data-state=ready]");
  const times = { "first rows": await firstRows, "all rows": await when(isReady) };
  const { finding, search } = document.querySelector("#ix-filters").elements;
  const enter = (field, value) => {
    field.value = value;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  };

  let start = performance.now();
  enter(finding, finding.options[1].value);
  times["a filter"] = (await when(() => location.search.includes("finding="))) - start;
  enter(finding, "");
  await painted();

  start = performance.now();
  enter(search, word);
  times["first search results"] = (await when(isThere("#ix-runs tbody a[href*='search=']"))) - start;
  times["all search results"] = (await when(isReady)) - start;
  return times;
};
