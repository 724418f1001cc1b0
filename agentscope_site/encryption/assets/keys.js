// Where the key comes from, and how it gets to the next page.
AgentScopeEncryption.keys = (archive, signal) => {
  const IN_FRAGMENT = /^#key=([^&]*)&?(.*)$/;
  const IN_TEXT = /(?:^|#key=)([\w-]{43})(?![\w-])/;
  const name = `agentscope-key:${archive.pathname}`;

  // A browser that is set to keep no site data refuses, and so does one whose storage is full.
  /** @type {<Result>(use: (storage: Storage) => Result) => Result | null} */
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  /** @type {SiteKeys["inLink"]} */
  function inLink(address, key) {
    const url = new URL(address);
    url.hash = url.hash ? `key=${key}&${url.hash.slice(1)}` : `key=${key}`;
    return url.href;
  }

  /**
   * The link has the key only while it is followed, so that a copy of it has none.
   * @type {(event: Event, key: string) => void}
   */
  function handOn({ target }, key) {
    const link = target instanceof Element ? target.closest("a") : null;
    if (!link?.href.startsWith(archive.href) || link.pathname === location.pathname) return;
    const { href } = link;
    link.href = inLink(href, key);
    setTimeout(() => link.setAttribute("href", href));
  }

  return {
    inLink,
    inText: (text) => IN_TEXT.exec(text.trim())?.[1] ?? null,
    remembered: () => withStorage((storage) => storage.getItem(name)) ?? AgentScopeEncryption.key ?? null,

    takeFromAddress() {
      const found = IN_FRAGMENT.exec(location.hash);
      if (!found) return null;
      const address = new URL(location.href);
      address.hash = found[2];
      history.replaceState(history.state, "", address);
      return found[1];
    },

    remember(key) {
      AgentScopeEncryption.key = key;
      withStorage((storage) => storage.setItem(name, key));
      const isStored = withStorage((storage) => storage.getItem(name)) === key;
      // From disk, Firefox gives each page a storage of its own.
      if (isStored && location.protocol !== "file:") return;
      for (const type of ["click", "auxclick"]) {
        addEventListener(type, (event) => handOn(event, key), { capture: true, signal });
      }
    },
  };
};
