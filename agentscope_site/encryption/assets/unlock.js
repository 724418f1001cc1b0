// Puts the page in the place of its ciphertext, or else asks for the key.
// It runs before the theme's scripts, so that those never see the key in the address.
{
  const WRONG_KEY =
    "That key does not open this page. It may have been changed since: try a link from a newer comment. " +
    "If the key itself is new, reload the page in a few minutes.";
  const OUTDATED_KEY = "The key that this browser remembers no longer opens the archive. It has probably been changed.";
  const NOT_A_KEY = "That is not a whole key. A key has 43 letters, digits, dashes and underscores.";

  const shared = AgentScopeEncryption;
  shared.page?.abort();
  shared.page = new AbortController();
  const { signal } = shared.page;

  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isReturning = document.readyState === "loading" && arrival?.type !== "navigate";
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const keys = shared.keys(new URL("..", script.src), signal);
  const lock = /** @type {HTMLElement} */ (document.getElementById("as-lock"));
  /** @type {<Found extends HTMLElement = HTMLElement>(selector: string) => Found} */
  const find = (selector) => /** @type {any} */ (lock.querySelector(selector));
  const field = /** @type {HTMLInputElement} */ (find("input"));

  /** @type {(title: string, html: string) => void} */
  function showInTheme(title, html) {
    document.title = document.title.replace(lock.dataset.title ?? "", () => title);
    document.querySelector("[data-md-component=header-topic] span")?.replaceChildren(title);
    const content = document.createRange().createContextualFragment(html);
    for (const own of content.querySelectorAll("script")) own.async = false;
    lock.replaceWith(content);
    if (!isReturning) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }

  /** @param {string} html */
  function showAlone(html) {
    document.open();
    document.write(html);
    document.close();
  }

  // What is put in at the start of a frame is on screen before the theme's script, which is slow, gets a turn.
  // A tab in the background has no frames.
  function nextFrame() {
    return document.hidden ? null : new Promise(requestAnimationFrame);
  }

  /**
   * Whether the key fits. One that does not is never remembered, so an old link costs nobody the new key.
   * @param {string} key
   */
  async function open(key) {
    const cipher = await shared.cipher(key);
    const text = await cipher.open(find("#as-sealed").textContent).catch(() => null);
    if (text === null) return false;
    await nextFrame();
    if (!lock.isConnected) return true;
    shared.load = async (url, payloadOf) => {
      const plain = new URL(url, location.href);
      const folderAndName = plain.pathname.split("/").slice(-2).join("/");
      const hidden = new URL(`${await cipher.hiddenName(folderAndName)}.js`, plain);
      return JSON.parse(await cipher.open(await payloadOf(hidden.href)));
    };
    const titleEnd = text.indexOf("\n");
    const html = text.slice(titleEnd + 1);
    if ("document" in lock.dataset) showAlone(html);
    else showInTheme(JSON.parse(text.slice(0, titleEnd)), html);
    keys.remember(key);
    return true;
  }

  /** @param {string} cause */
  function ask(cause) {
    find("form").hidden = false;
    find("[role=alert]").textContent = cause;
    field.focus();
    field.select();
  }

  /** @param {string | null} offered by a link or by the reader */
  async function unlock(offered) {
    const given = keys.inText(offered ?? "");
    const remembered = keys.inText(keys.remembered() ?? "");
    for (const key of new Set([given, remembered])) {
      if (key && (await open(key))) return;
    }
    if (offered === null) ask(remembered ? OUTDATED_KEY : "");
    else ask(given ? WRONG_KEY : NOT_A_KEY);
  }

  /** @param {string | null} offered */
  function explainPlainHttp(offered) {
    const address = location.href.replace("http:", "https:");
    find("#as-insecure a").setAttribute("href", offered ? keys.inLink(address, offered) : address);
    find("#as-insecure").hidden = false;
  }

  async function start() {
    const offered = keys.takeFromAddress();
    if (!lock.isConnected) return;
    if (isSecureContext) await unlock(offered);
    else explainPlainHttp(offered);
  }

  // A browser returns to the reader's place only until the page has loaded, and an open frame puts that off.
  function delayLoading() {
    const frame = document.createElement("iframe");
    frame.hidden = true;
    document.body.append(frame);
    frame.contentDocument?.open();
    return () => {
      frame.contentDocument?.close();
      frame.remove();
    };
  }

  find("form").addEventListener("submit", (event) => {
    event.preventDefault();
    unlock(field.value);
  });
  // A link to the page that is open already changes only the fragment.
  addEventListener("popstate", start, { capture: true, signal });
  // The reader has opened a link with the key in another tab.
  addEventListener("storage", ({ key }) => key?.startsWith("agentscope-key:") && start(), { signal });
  start().finally(isReturning ? delayLoading() : null);
}
