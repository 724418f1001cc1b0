// What the reader had ticked, and how far down each view they were, for as long as the tab lives.
// It is not in `history.state`, because Material's instant navigation writes over that.
AgentScope.openPlaces = (base) => {
  const VIEWS_KEPT = 30;
  const key = `agentscope-index:${new URL(base || ".", location.href).pathname}`;

  /** @type {{ picked: string[], places: [address: string, place: Place][] }} */
  const kept = { picked: [], places: [], ...JSON.parse(storage()?.getItem(key) ?? "{}") };

  // A browser that is set to keep no site data refuses.
  function storage() {
    try {
      return sessionStorage;
    } catch {
      return null;
    }
  }

  const store = () => storage()?.setItem(key, JSON.stringify(kept));

  return {
    picked: () => kept.picked,
    keepPicked(ids) {
      kept.picked = ids;
      store();
    },
    at: (address) => new Map(kept.places).get(address) ?? null,
    keep(address, place) {
      kept.places = kept.places.filter(([other]) => other !== address).slice(-VIEWS_KEPT);
      kept.places.push([address, place]);
      store();
    },
  };
};
