// Each change of view is a step in the browser's history, and going back to a view returns to the reader's place in it.
AgentScope.followHistory = ({ root, places, table, onReturn }) => {
  const leaving = new AbortController();
  const { pathname } = location;
  let address = location.href;
  /** @type {string | undefined} */
  let typingIn;

  /** @type {(name: string, listener: () => void) => void} */
  function onWindow(name, listener) {
    // With Material's instant navigation, the window outlives the page.
    const guarded = () => (root.isConnected ? listener() : leaving.abort());
    addEventListener(name, guarded, { capture: true, signal: leaving.signal });
  }

  function keepPlace() {
    places.keep(address, table.place());
    // An entry with a state is one that the reader has been at before.
    if (address === location.href) history.replaceState(history.state ?? {}, "");
  }

  onWindow("pagehide", keepPlace);
  onWindow("click", keepPlace);
  onWindow("focusout", () => {
    typingIn = undefined;
  });
  onWindow("popstate", () => {
    if (location.pathname !== pathname) return;
    keepPlace();
    const isSameView = new URL(address).search === location.search;
    address = location.href;
    typingIn = undefined;
    if (isSameView) return;
    table.returnTo(places.at(address));
    onReturn();
  });
  if (history.state) table.returnTo(places.at(address));

  return (url, field) => {
    if (url === location.href) return;
    // What is typed into a field at one go is one step.
    if (field && field === typingIn) history.replaceState(history.state, "", url);
    else {
      keepPlace();
      history.pushState({}, "", url);
    }
    address = location.href;
    typingIn = field;
  };
};
