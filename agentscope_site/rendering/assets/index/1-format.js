// Figures and dates as people read them. A run's own duration and cost arrive as text, from `wording.py`.
AgentScope.format = (() => {
  "use strict";
  const whole = new Intl.NumberFormat("en-US");
  const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
  const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
  const changes = new Intl.NumberFormat("en-US", { style: "percent", signDisplay: "always" });
  const dates = new Intl.DateTimeFormat("en-GB", { year: "numeric", month: "short", day: "numeric" });
  const months = new Intl.DateTimeFormat("en-GB", { year: "numeric", month: "short" });
  const hours = { hour: "2-digit", minute: "2-digit" };
  const plainTimes = new Intl.DateTimeFormat("en-GB", hours);
  const zonedTimes = new Intl.DateTimeFormat("en-GB", { ...hours, timeZoneName: "short" });

  const pad = (number, width = 2) => String(number).padStart(width, "0");

  return {
    number: whole.format,
    compact: short.format,
    change: changes.format,
    date: dates.format,
    month: months.format,
    count: AgentScope.count,
    totalCost: (usd) => (usd === 0 || usd >= 0.01 ? dollars.format(usd) : "<$0.01"),
    // A time recorded without a zone is shown as it was recorded.
    time: (iso) => (/[+-]\d\d:\d\d$/.test(iso) ? zonedTimes : plainTimes).format(new Date(iso)),
    // The reader's calendar day, as a date field spells it.
    day: (date) => `${pad(date.getFullYear(), 4)}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`,
    // Titles, verdicts and findings put commands and paths in backticks.
    sentence: (text, write = String) =>
      text.split("`").flatMap((piece, place) => (place % 2 ? AgentScope.el("code", null, write(piece)) : write(piece))),
  };
})();
