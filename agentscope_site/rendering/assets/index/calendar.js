// Calendar days, spelled as a date field spells them. A link's dates name their zone, so everyone gets the same runs.
AgentScope.calendar = (() => {
  const HAS_ZONE = /[+-]\d\d:\d\d$/;
  const readerZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

  /** @param {string} zone */
  function isZone(zone) {
    try {
      return Boolean(new Intl.DateTimeFormat("en", { timeZone: zone }));
    } catch {
      return false;
    }
  }

  /** @type {Calendar["zoneOf"]} */
  const zoneOf = (view) => (view.from || view.to ? view.zone || "UTC" : readerZone);

  /** @type {Map<string, (row: Row) => string | null>} */
  const readers = new Map();

  /** @param {string} timeZone */
  function dayReader(timeZone) {
    const isoDates = new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short" });
    /** @type {WeakMap<Row, string>} */
    const days = new WeakMap();
    return (/** @type {Row} */ row) => {
      if (!row.start) return null;
      // A time recorded without a zone is on the day that it names.
      if (!HAS_ZONE.test(row.start)) return row.start.slice(0, 10);
      const day = days.get(row) ?? isoDates.format(new Date(row.start));
      days.set(row, day);
      return day;
    };
  }

  /** @type {Calendar["dayOf"]} */
  function dayOf(view) {
    const zone = zoneOf(view);
    const reader = readers.get(zone) ?? dayReader(zone);
    readers.set(zone, reader);
    return reader;
  }

  /** @type {Calendar["changed"]} */
  function changed(view, changes) {
    const next = { ...view, ...changes };
    const zone = zoneOf(view);
    return { ...next, zone: (next.from || next.to) && zone !== "UTC" ? zone : "" };
  }

  // Midnight in the reader's zone, so that the day is counted from and printed as itself.
  const dateOf = (/** @type {string} */ day) => new Date(`${day}T00:00`);

  return { isZone, zoneOf, dayOf, changed, dateOf };
})();
