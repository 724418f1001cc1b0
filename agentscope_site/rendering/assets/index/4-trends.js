// Trends over the runs that the filters leave.
AgentScope.drawTrends = (() => {
  "use strict";
  const { el, format, charts, views, calendar } = AgentScope;
  const FEWEST_PERIODS = 6;
  const MOST_PERIODS = 52;
  const GROUPS = ["agent", "model", "project", "person"];
  const percent = (share) => `${Math.round(share * 100)}%`;

  function byStatus(rows) {
    const counts = views.tally(rows, (row) => row.status);
    return views.STATUSES.filter((tone) => counts.has(tone)).map((tone) => ({ tone, value: counts.get(tone) }));
  }

  const statusText = (rows) =>
    byStatus(rows)
      .map(({ tone, value }) => `${format.number(value)}\u00a0${tone}`)
      .join(", ");
  const runs = (number) => format.count(number, "run");
  const recorded = (rows, known) =>
    known ? `recorded in ${format.number(known)} of ${runs(rows.length)}` : "not recorded";
  const estimates = (rows) => rows.filter((row) => row.cost_estimated).length;
  const costed = (rows, known) => {
    const estimated = estimates(rows);
    if (!estimated) return recorded(rows, known);
    const others = known > estimated ? `, recorded in ${format.number(known - estimated)}` : "";
    return `estimated for ${format.number(estimated)}${others} of ${runs(rows.length)}`;
  };
  const withCode = (_, known) => (known ? `of ${runs(known)} that changed code` : "no code changed");
  const scored = (_, known) => (known ? `of ${format.count(known, "scored run")}` : "no run scored");
  const flagged = (rows) => `in ${runs(rows.filter((row) => row.findings).length)}`;

  // `value` is null for a run that says nothing about the measure: such a run is left out, never counted as zero.
  const MEASURES = [
    { title: "Runs", value: () => 1, write: format.number, note: statusText, stacked: true },
    { title: "Verified", value: (row) => row.verified, write: percent, note: withCode, mean: true, scale: 1 },
    {
      title: "Mean score",
      value: (row) => row.score,
      write: (score) => score.toFixed(0),
      note: scored,
      mean: true,
      scale: 100,
    },
    { title: "Findings", value: (row) => row.findings, write: format.number, note: flagged },
    { title: "Tokens", value: (row) => row.tokens, write: format.compact, note: recorded },
    { title: "Cost", value: (row) => row.cost, write: format.totalCost, note: costed, isRough: estimates },
  ];

  const PERIODS = {
    week: {
      first: (date) => new Date(date.getFullYear(), date.getMonth(), date.getDate() - ((date.getDay() + 6) % 7)),
      shift: (date, by) => new Date(date.getFullYear(), date.getMonth(), date.getDate() + 7 * by),
      tick: format.date,
      name: (date) => `Week of ${format.date(date)}`,
    },
    month: {
      first: (date) => new Date(date.getFullYear(), date.getMonth()),
      shift: (date, by) => new Date(date.getFullYear(), date.getMonth() + by),
      tick: format.month,
      name: format.month,
    },
  };

  function measure({ value, mean, write, note, isRough }, rows) {
    let sum = 0;
    let known = 0;
    for (const row of rows) {
      const one = value(row);
      if (one == null) continue;
      sum += one;
      known++;
    }
    const amount = known ? sum / (mean ? known : 1) : null;
    const text = amount == null ? "–" : write(amount);
    return { amount, text: isRough?.(rows) ? text.replace(/^\$/, "~$") : text, note: note(rows, known) };
  }

  // The latest periods, oldest first, each with its runs.
  function periodsOf(rows, period, dayOf) {
    const byDay = Map.groupBy(rows, dayOf);
    let left = [...byDay.keys()].filter(Boolean).sort();
    const periods = [];
    if (!left.length) return periods;
    let start = period.first(calendar.dateOf(left.at(-1)));
    for (; periods.length < (left.length ? MOST_PERIODS : FEWEST_PERIODS); start = period.shift(start, -1)) {
      const from = format.day(start);
      const held = left.filter((day) => day >= from);
      periods.unshift({
        start,
        rows: held.flatMap((day) => byDay.get(day)),
        from,
        to: format.day(new Date(period.shift(start, 1) - 1)),
      });
      left = left.slice(0, left.length - held.length);
    }
    return periods;
  }

  function chart(kind, rows, periods, period) {
    const bars = periods.map(({ start, rows: held, link }) => {
      if (!held.length) return null;
      const { amount, text, note } = measure(kind, held);
      return {
        label: `${period.name(start)}: ${amount == null || kind.stacked ? note : `${text} ${note}`}`,
        link,
        parts: kind.stacked ? byStatus(held) : amount == null ? [] : [{ value: amount }],
      };
    });
    const { text, note } = measure(kind, rows);
    const ends = periods.length ? [periods[0], periods.at(-1)].map(({ start }) => period.tick(start)) : [];
    return charts.columns({ ...kind, figure: text, note, bars, ends });
  }

  // The runs that do not record `by` make the last line, so that the lines add up.
  function groupTable(rows, by, link) {
    const groups = [...Map.groupBy(rows, (row) => row[by])].sort(
      ([nameA, a], [nameB, b]) => !nameA - !nameB || b.length - a.length,
    );
    const figures = groups.map(([, held]) => MEASURES.map((kind) => measure(kind, held)));
    const tops = MEASURES.map((kind, column) => kind.scale ?? Math.max(...figures.map((line) => line[column].amount)));
    const lines = groups.map(([name], place) => {
      const filter = name ? link({ [by]: name }) : {};
      const cells = figures[place].map(({ amount, text, note: title }, column) => {
        if (amount == null) return el("td", { class: "as-muted" }, title);
        return el(
          "td",
          null,
          el(
            "a",
            { ...filter, title, tabindex: name && -1 },
            el("span", null, text),
            charts.meter(amount / (tops[column] || 1)),
          ),
        );
      });
      const heading = name ? el("a", { ...filter, title: name }, name) : el("span", { class: "as-muted" }, "not recorded");
      return el("tr", null, el("th", { scope: "row" }, heading), cells);
    });
    const headings = [`By ${by}`, ...MEASURES.map((kind) => kind.title)].map((title) =>
      el("th", { scope: "col" }, title),
    );
    return [el("thead", null, el("tr", null, headings)), el("tbody", null, lines)];
  }

  function commonRules(rows, link) {
    const rules = [...views.tally(rows, (row) => row.rules)].sort(([, a], [, b]) => b - a);
    const links = rules.map(([finding, count]) =>
      el("a", link({ finding }), finding, " ", el("b", null, format.number(count))),
    );
    return rules.length ? [el("span", { class: "as-muted" }, "Runs by finding"), ...links] : [];
  }

  return (panel, rows, view) => {
    const unit = view.trends === "month" ? "month" : "week";
    const periods = periodsOf(rows, PERIODS[unit], calendar.dayOf(view));
    const by = GROUPS.includes(view.by) ? view.by : GROUPS[0];
    const link = (changes) => ({
      href: views.url(calendar.changed(view, changes)),
      "data-view": JSON.stringify(changes),
    });
    for (const period of periods) {
      // A period that the dates cut keeps that cut, so that the link gives the runs that were counted.
      period.link = link({
        from: view.from > period.from ? view.from : period.from,
        to: view.to && view.to < period.to ? view.to : period.to,
      });
    }
    const undated = rows.filter((row) => !row.start).length;
    const earlier = rows.length - undated - periods.reduce((sum, period) => sum + period.rows.length, 0);
    const outside = [
      undated && format.count(undated, "undated run"),
      earlier && `${runs(earlier)} before the latest ${MOST_PERIODS} ${unit}s`,
    ].filter(Boolean);
    panel.querySelector("#ix-period").value = unit;
    panel.querySelector("#ix-trends-note").textContent = outside.length
      ? `The bars leave out ${outside.join(" and ")}.`
      : "Choose a bar to see its runs.";
    panel
      .querySelector("#ix-charts")
      .replaceChildren(...MEASURES.map((kind) => chart(kind, rows, periods, PERIODS[unit])));
    for (const button of panel.querySelectorAll("[data-by]"))
      button.setAttribute("aria-pressed", button.dataset.by === by);
    panel.querySelector("#ix-agents").replaceChildren(...groupTable(rows, by, link));
    panel.querySelector("#ix-rules").replaceChildren(...commonRules(rows, link));
  };
})();
