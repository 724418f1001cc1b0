// Puts a newer page of a run in the place of the open one, so that the reader notices only what is new.
AgentScope.swapRun = (() => {
  const { el } = AgentScope;
  const QUIET_MS = 700;
  let actedAt = -Infinity;
  /** @type {Promise<ShadowRoot> | undefined} */
  let backstage;

  function noteAction() {
    actedAt = performance.now();
  }
  for (const type of ["pointerdown", "pointerup", "keydown", "input"]) {
    addEventListener(type, noteAction, { capture: true, passive: true });
  }

  /** @param {Element} root */
  function isInUse(root) {
    const hasOpenControl = root.querySelector(":is(dialog[open], :popover-open, select:open)") !== null;
    return root.matches(":active") || hasOpenControl || performance.now() - actedAt < QUIET_MS;
  }

  /**
   * Where a page is made ready unseen, and where its ids clash with nobody's. The open page's style sheet goes with
   * that page, so the document gets one of its own too.
   * @param {Element} root
   */
  async function openBackstage(root) {
    const style = "position: fixed; top: 0; height: 0; overflow: hidden; visibility: hidden";
    const host = el("div", { inert: true, style });
    const shadow = host.attachShadow({ mode: "closed" });
    root.parentNode?.append(host);
    const href = root.querySelector("link")?.href;
    const loads = [host, shadow].map(
      (parent) =>
        new Promise((onload) => parent.append(el("link", { rel: "stylesheet", href, onload, onerror: onload }))),
    );
    await Promise.all(loads);
    return shadow;
  }

  /**
   * The element that stands in `fresh` where `node` does in `root`: by the nearest id, and then by counting.
   * @type {<Node extends Element>(node: Node, root: Element, fresh: Element) => Node | undefined}
   */
  function counterpart(node, root, fresh) {
    const named = node.closest("[id]");
    const scope = named && root.contains(named) ? named : root;
    const freshScope = scope === root ? fresh : fresh.querySelector(`#${CSS.escape(scope.id)}`);
    if (node === scope) return /** @type {typeof node} */ (freshScope) ?? undefined;
    const place = [...scope.getElementsByTagName(node.tagName)].indexOf(node);
    return /** @type {typeof node | undefined} */ (freshScope?.getElementsByTagName(node.tagName)[place]);
  }

  /** @typedef {<Node extends Element>(node: Node) => Node | undefined} Twin */
  /** @typedef {(root: Element, twin: Twin) => () => void} Keeper Looks before the swap, and restores after it. */

  /** @type {Keeper} */
  function keepInnerScrolling(root, twin) {
    const scrolled = [...root.querySelectorAll("*")].filter((node) => node.scrollTop || node.scrollLeft);
    const places = scrolled.map((node) => ({ node: twin(node), top: node.scrollTop, left: node.scrollLeft }));
    return () => {
      for (const { node, top, left } of places) node?.scrollTo({ top, left, behavior: "instant" });
    };
  }

  /** @type {Keeper} */
  function keepFocus(root, twin) {
    const focused = document.activeElement;
    const next = focused instanceof HTMLElement && root.contains(focused) ? twin(focused) : undefined;
    return () => {
      if (!(next instanceof HTMLElement)) return;
      if (focused?.hasAttribute("tabindex")) next.tabIndex = Number(focused.getAttribute("tabindex"));
      next.focus({ preventScroll: true });
      if (focused instanceof HTMLInputElement && next instanceof HTMLInputElement && focused.selectionStart !== null) {
        next.value = focused.value;
        next.setSelectionRange(focused.selectionStart, focused.selectionEnd);
      }
    };
  }

  /** @type {Keeper} */
  function keepSelection(root, twin) {
    const selection = getSelection();
    /** @param {Node | null} node */
    function sameText(node) {
      const parent = node?.parentElement;
      if (!parent || !root.contains(parent)) return undefined;
      const other = twin(parent)?.childNodes[[...parent.childNodes].indexOf(/** @type {ChildNode} */ (node))];
      return other?.isEqualNode(node) ? other : undefined;
    }
    if (!selection || selection.isCollapsed) return () => {};
    const { anchorOffset, focusOffset } = selection;
    const [anchor, focus] = [sameText(selection.anchorNode), sameText(selection.focusNode)];
    return () => anchor && focus && selection.setBaseAndExtent(anchor, anchorOffset, focus, focusOffset);
  }

  /** @type {Keeper} */
  function keepScrolling(root, twin) {
    const scrolled = scrollY;
    // At the very top only a field in use holds the page, so that a new verdict is seen.
    let anchor = scrolled ? document.elementFromPoint(innerWidth / 2, innerHeight / 2) : document.activeElement;
    while (anchor && root.contains(anchor) && !anchor.id && !twin(anchor)?.isEqualNode(anchor)) {
      anchor = anchor.parentElement;
    }
    const next = anchor && root.contains(anchor) ? twin(anchor) : undefined;
    const top = anchor?.getBoundingClientRect().top ?? 0;
    return () => {
      scrollTo({ top: scrolled, behavior: "instant" });
      if (next?.checkVisibility()) scrollBy({ top: next.getBoundingClientRect().top - top, behavior: "instant" });
    };
  }

  /** @type {(root: Element, fresh: Element) => void} */
  function takeOver(root, fresh) {
    /** @type {Twin} */
    const twin = (node) => counterpart(node, root, fresh);
    for (const fold of root.querySelectorAll("details")) twin(fold)?.toggleAttribute("open", fold.open);
    const restorers = [keepInnerScrolling, keepFocus, keepSelection, keepScrolling].map((keep) => keep(root, twin));
    root.replaceWith(fresh);
    for (const restore of restorers) restore();
    // The move has undone the search's highlights.
    fresh.dispatchEvent(new Event("shown"));
  }

  return async (root, fresh) => {
    backstage ??= openBackstage(root);
    const [stage, old] = await Promise.all([backstage, root.started]);
    const place = old?.place();
    if (place?.busy || isInUse(root)) return false;
    const beganAt = performance.now();
    for (const node of fresh.querySelectorAll(":scope > :is(link, script)")) node.remove();
    /** @type {HTMLElement} */ (stage.host).style.width = `${root.offsetWidth}px`;
    stage.append(fresh);
    fresh.started = AgentScope.startRun(fresh, place);
    const next = await fresh.started;
    if (actedAt > beganAt || !root.isConnected) {
      next.stop();
      fresh.remove();
      return false;
    }
    old?.stop();
    takeOver(root, fresh);
    return true;
  };
})();
