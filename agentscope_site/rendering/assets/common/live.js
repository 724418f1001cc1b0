// Under `serve`, asks whether this page's data has changed, and then updates the page where it stands.
{
  const { el } = AgentScope;
  const POLL_MS = 700;
  const RETRY_MS = 4000;
  // Parts of the index that its own script does not draw, and what each follows.
  const INDEX_PARTS = { "#problems": ".ix-top", "#ix-pulls": "#ix-error" };

  /** @param {number} ms */
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
  /** @type {(page: ParentNode) => HTMLElement | null} */
  const markerOf = (page) => page.querySelector("#as-live");
  /** @type {(marker: HTMLElement) => LiveState} */
  const stateOf = (marker) => JSON.parse(marker.dataset.state ?? "");
  /** @type {(marker: HTMLElement) => HTMLElement} */
  const rootOf = (marker) => /** @type {HTMLElement} */ (marker.parentNode?.querySelector(":scope > .as"));
  /** @type {(root: HTMLElement) => { total: number }} */
  const sourcesOf = (root) => JSON.parse(root.dataset.sources ?? "");

  /** @type {(root: HTMLElement, state: LiveState) => (Node | string)[]} */
  function news(root, { version, traces, unread, failure }) {
    if (failure) return [`This page may be out of date: ${failure}.`];
    if (unread) {
      const [read, all] = [traces - unread, traces].map((number) => number.toLocaleString("en"));
      const bar = el("progress", { value: traces - unread, max: traces, "aria-label": "Traces read" });
      return [`Reading traces, newest first: ${read} of ${all}`, bar];
    }
    const isGone = version === null && root.matches(".as-run");
    return isGone
      ? ["This run’s trace has been deleted, moved or excluded. The page shows the run as it last was."]
      : [];
  }

  /** @type {(root: HTMLElement, fresh: HTMLElement, state: LiveState) => void} */
  function updateListing(root, fresh, state) {
    for (const [selector, follows] of Object.entries(INDEX_PARTS)) {
      const [part, freshPart] = [root.querySelector(selector), fresh.querySelector(selector)];
      if (part?.textContent === freshPart?.textContent) continue;
      const folds = [...root.querySelectorAll(`:is(${selector}, ${selector} *):is(details)`)];
      const isOpen = folds.some((fold) => fold.hasAttribute("open"));
      part?.remove();
      if (!freshPart) continue;
      root.querySelector(follows)?.after(freshPart);
      (freshPart.closest("details") ?? freshPart.querySelector("details"))?.toggleAttribute("open", isOpen);
    }
    const detail = { ...sourcesOf(fresh), arriving: state.unread > 0 };
    root.dataset.sources = fresh.dataset.sources;
    root.dispatchEvent(new CustomEvent("agentscope:sources", { detail }));
  }

  /**
   * For a page with no place to lose. Its bundle runs again, and this script with it.
   * @type {(root: HTMLElement, fresh: HTMLElement) => void}
   */
  function restart(root, fresh) {
    const script = /** @type {HTMLScriptElement | null | undefined} */ (root.parentNode?.querySelector("script[src]"));
    root.replaceWith(fresh);
    script?.replaceWith(el("script", { src: script.src }));
  }

  /** @param {HTMLElement} marker */
  async function follow(marker) {
    const notice = el("div", { class: "as as-live", role: "status", hidden: true });
    const endpoint = new URL(marker.dataset.url ?? "", location.href);
    const address = location.pathname;
    let shown = stateOf(marker);
    let isFollowing = true;
    endpoint.searchParams.set("page", shown.page);

    /** @param {(Node | string)[]} words */
    function say(words) {
      notice.hidden = !words.length;
      if (notice.firstChild?.textContent !== words[0]) notice.replaceChildren(...words);
    }

    async function update() {
      const html = await fetch(address)
        .then((response) => response.text())
        .catch(() => null);
      if (!html || !marker.isConnected) return;
      const page = new DOMParser().parseFromString(html, "text/html");
      const freshMarker = markerOf(page);
      if (!freshMarker) return location.reload(); // the run has become part of a longer one
      const [root, fresh, state] = [rootOf(marker), rootOf(freshMarker), stateOf(freshMarker)];
      if (state.version === null) return;
      if (root.matches(".as-run")) {
        if (!(await AgentScope.swapRun(root, fresh))) return;
      } else if (root.dataset.sources && sourcesOf(root).total && sourcesOf(fresh).total) {
        updateListing(root, fresh, state);
      } else {
        isFollowing = false;
        restart(root, fresh);
      }
      shown = state;
      marker.dataset.state = freshMarker.dataset.state;
      document.title = page.title;
    }

    async function check() {
      /** @type {LiveState | null} */
      const state = await fetch(endpoint)
        .then((response) => response.json())
        .catch(() => null);
      if (!marker.isConnected) return;
      if (!state) {
        say(["The server does not answer, so this page may be out of date."]);
        return pause(RETRY_MS);
      }
      const root = rootOf(marker);
      const hasChanged = state.version !== shown.version;
      const hasSettled = Boolean(state.unread) !== Boolean(shown.unread);
      if (state.look !== shown.look || (root.id === "as-missing" && (hasChanged || hasSettled)))
        return location.reload();
      say(news(root, state));
      if (state.version !== null && (hasChanged || (hasSettled && root.dataset.sources))) await update();
    }

    document.body.append(notice);
    say(news(rootOf(marker), shown));
    while (marker.isConnected && isFollowing) {
      await pause(POLL_MS);
      if (document.hidden || !marker.isConnected) continue;
      await check().catch(reportError);
    }
    notice.remove();
  }

  const marker = markerOf(document);
  if (marker) {
    const root = rootOf(marker);
    // The page's own script, which comes after this one, then knows from the start.
    if (root.dataset.sources && stateOf(marker).unread) {
      root.dataset.sources = JSON.stringify({ ...sourcesOf(root), arriving: true });
    }
    follow(marker);
  }
}
