// Carries the reader's place over to a later page of the same run.
/** @type {(parts: RunParts) => Handover} */
AgentScope.runParts.handover = ({ steps, place, views, filters, replay, changes }) => {
  /** @type {() => RunPlace} */
  const save = () => ({
    busy: replay.isPlaying(),
    current: replay.current(),
    nearby: place.nearby(),
    open: [...steps.rows]
      .filter(([, row]) => row.checkVisibility() && steps.detailsOf(row)?.open)
      .map(([number]) => number),
    chosen: [...changes.chosen],
  });

  /**
   * It neither scrolls nor moves the focus.
   * @type {(place: RunPlace) => Promise<void>}
   */
  async function restore({ current, nearby, open, chosen }) {
    await filters.restore();
    await Promise.all([current, ...nearby].map(steps.row));
    await Promise.all(open.filter((number) => number <= steps.total).map(steps.open));
    replay.resume(current);
    for (const [path, number] of chosen) changes.chosen.set(path, number);
    await views.show(new URLSearchParams(location.search).get("view") ?? "timeline");
    await changes.showChosen();
  }

  return { save, restore };
};
