// A view is the URL's parameters. This file says which runs it holds, and in what order.
AgentScope.views = (() => {
  "use strict";
  const { calendar, paths } = AgentScope;
  // Not `q`: Material's own search takes that one.
  const FILTERS = [
    "search",
    "status",
    "score",
    "verified",
    "finding",
    "agent",
    "model",
    "project",
    "person",
    "branch",
    "file",
    "from",
    "to",
  ];
  const PARAMETERS = [...FILTERS, "zone", "sort", "trends", "by"];
  const SCORE_BANDS = ["80-100", "50-79", "0-49"];
  const STATUSES = ["failed", "warning", "passed", "unassessed"];
  const SEVERITIES = ["high", "medium", "low"];

  // What each run counts towards in a filter's list: a value, a list of them, or null.
  const FACETS = {
    status: (row) => row.status,
    score: (row) => (row.score == null ? null : SCORE_BANDS[row.score >= 80 ? 0 : row.score >= 50 ? 1 : 2]),
    verified: (row) => (row.verified == null ? null : row.verified ? "yes" : "no"),
    finding: (row) => row.rules,
    agent: (row) => row.agent,
    model: (row) => row.model,
    project: (row) => row.project,
    person: (row) => row.person,
    branch: (row) => row.branch,
  };

  const SORT_KEYS = {
    score: (row) => row.score,
    status: (row) => STATUSES.indexOf(row.status),
    title: (row) => row.title.toLowerCase(),
    finding: (row) => row.severity && SEVERITIES.indexOf(row.severity) + row.rules[0],
    agent: (row) => `${row.agent} ${row.model ?? ""}`.toLowerCase(),
    branch: (row) => row.branch?.toLowerCase() ?? (row.pr && `#${String(row.pr).padStart(9)}`),
    start: (row) => row.start && Date.parse(row.start),
    duration: (row) => row.duration,
    files: (row) => row.files.length,
    cost: (row) => row.cost,
  };

  function read() {
    const given = new URLSearchParams(location.search);
    const view = Object.fromEntries(PARAMETERS.map((name) => [name, given.get(name) ?? ""]));
    if (!Object.hasOwn(SORT_KEYS, view.sort.replace(/^-/, ""))) view.sort = "";
    for (const end of ["from", "to"]) if (!/^\d{4}-\d\d-\d\d$/.test(view[end])) view[end] = "";
    if (view.zone && !calendar.isZone(view.zone)) view.zone = "";
    return view;
  }

  function url(view) {
    const address = new URL(location);
    address.search = new URLSearchParams(Object.entries(view).filter(([, value]) => value));
    return address.href;
  }

  function fileTest(typed, rows) {
    const path = paths.named(typed, rows);
    if (path) return (row) => row.files.includes(path);
    const part = paths.tidy(typed).toLowerCase();
    return (row) => row.files.some((file) => file.toLowerCase().includes(part));
  }

  function dateTest(view, isWithin) {
    const dayOf = calendar.dayOf(view);
    return (row) => row.start && isWithin(dayOf(row));
  }

  function filterTest(name, view, rows, search) {
    const value = view[name];
    if (name === "search") return (row) => search.hits.has(row.id);
    if (name === "file") return fileTest(value, rows);
    if (name === "from") return dateTest(view, (day) => day >= value);
    if (name === "to") return dateTest(view, (day) => day <= value);
    if (name === "score") {
      const [low, high = low] = value.split("-");
      return (row) => row.score != null && row.score >= Number(low) && row.score <= Number(high || 100);
    }
    if (name === "finding") return (row) => row.rules.includes(value);
    const wanted = name === "status" ? value.split(",") : [value];
    return (row) => wanted.includes(FACETS[name](row));
  }

  function tally(rows, valueOf) {
    const counts = new Map();
    const add = (value) => value && counts.set(value, (counts.get(value) ?? 0) + 1);
    for (const row of rows) {
      const value = valueOf(row);
      if (Array.isArray(value)) value.forEach(add);
      else add(value);
    }
    return counts;
  }

  // The matching runs, and for each filter the number that each choice would give, with the other filters kept.
  function select(view, rows, search) {
    const active = FILTERS.filter((name) => view[name].trim());
    const tests = active.map((name) => [name, filterTest(name, view, rows, search)]);
    const without = (skipped) =>
      tests.reduce((left, [name, test]) => (name === skipped ? left : left.filter(test)), rows);
    const matches = without(null);
    const count = (name, valueOf) => tally(active.includes(name) ? without(name) : matches, valueOf);
    return {
      matches: sorted(matches, view, search),
      counts: (name) => count(name, name === "file" ? (row) => row.files : FACETS[name]),
      filtered: active.length > 0,
    };
  }

  // Rows come newest first and the sort is stable, so ties stay that way. What is not recorded goes last.
  function sorted(rows, view, search) {
    if (!view.sort && !view.search.trim()) return rows;
    const key = view.sort ? SORT_KEYS[view.sort.replace(/^-/, "")] : (row) => -search.rank(row);
    const direction = view.sort.startsWith("-") ? -1 : 1;
    const keys = rows.map(key);
    const compare = (a, b) => (a === b ? 0 : a == null ? 1 : b == null ? -1 : a < b ? -direction : direction);
    return rows
      .map((_, place) => place)
      .sort((a, b) => compare(keys[a], keys[b]))
      .map((place) => rows[place]);
  }

  const noFilters = Object.fromEntries(FILTERS.map((name) => [name, ""]));
  return { SCORE_BANDS, STATUSES, noFilters, read, url, select, tally };
})();
