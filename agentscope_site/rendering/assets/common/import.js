// Drop trace files on a served page, or choose them, and land on the run.
// Live reload may replace the page at any moment, so an import's progress is kept in sessionStorage.
(() => {
  "use strict";
  const { el } = AgentScope;
  const KEY = "agentscope-import";
  const POLL_MS = 300;
  const PATIENCE_MS = 10 * 60 * 1000;
  const meta = document.querySelector('meta[name="agentscope-import"]');
  // With instant navigation this runs again in the same window.
  window.agentscopeImport?.abort();
  if (!meta) return;
  const { signal } = (window.agentscopeImport = new AbortController());
  const endpoint = new URL(meta.content, location);
  const notice = el("div", { class: "as as-import", role: "status", hidden: true });
  const target = el("div", { class: "as as-import-target", hidden: true }, "Drop trace files to import them");
  document.body.append(notice, target);
  signal.addEventListener("abort", () => [notice, target].forEach((node) => node.remove()));

  // { sending: file names, runs: ids, errors: messages, until: when to stop waiting, left: the run was opened,
  //   outcome: the closing message }
  let state = JSON.parse(sessionStorage.getItem(KEY));
  const save = () => sessionStorage.setItem(KEY, JSON.stringify(state));

  function dismiss() {
    notice.hidden = true;
    if (state?.outcome != null) sessionStorage.removeItem(KEY);
  }

  function say(text, errors = []) {
    const close = el("button", { type: "button", class: "as-button", onclick: dismiss }, "Close");
    notice.replaceChildren(
      el(
        "div",
        null,
        text && el("p", null, text),
        errors.map((error) => el("p", { class: "is-failed" }, error)),
      ),
      close,
    );
    notice.hidden = !text && !errors.length;
  }

  // The outcome outlasts reloads, until it is closed or the reader moves on.
  function finish(outcome = "") {
    state.outcome = outcome;
    save();
    say(outcome, state.errors);
  }

  async function send(file, batch) {
    const address = new URL(`?name=${encodeURIComponent(file.name)}`, endpoint);
    const answer = await fetch(address, { method: "POST", headers: { "X-AgentScope-Import": "1" }, body: file })
      .then((response) => response.json())
      .catch(() => ({ error: "It could not be sent. Check that it is a file, and that the server still runs." }));
    batch.sending.splice(batch.sending.indexOf(file.name), 1);
    if (answer.error)
      batch.errors.push(answer.error.startsWith(file.name) ? answer.error : `${file.name}: ${answer.error}`);
    else batch.runs.push(...answer.runs);
    if (batch === state) save();
  }

  async function isReady(run, batch) {
    const answer = await fetch(new URL(`?run=${run}`, endpoint))
      .then((response) => response.json())
      .catch(() => ({}));
    batch.folder = answer.folder;
    return answer.ready;
  }

  async function land(batch) {
    const [run] = batch.runs;
    if (!run) return finish();
    say("Building the run’s page…", batch.errors);
    while (!(await isReady(run, batch))) {
      if (signal.aborted || batch !== state) return;
      if (Date.now() > batch.until)
        return finish("The file is stored, but its page was not built. The server’s log says why.");
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
    if (signal.aborted || batch !== state) return;
    batch.left = true;
    save();
    location.assign(new URL(`${run}/index.html`, endpoint));
  }

  async function importFiles(files) {
    if (!files.length) return;
    const batch = (state = {
      sending: files.map((file) => file.name),
      runs: [],
      errors: [],
      until: Date.now() + PATIENCE_MS,
    });
    save();
    say(`Importing ${files.length === 1 ? files[0].name : `${files.length} files`}…`);
    await Promise.all(files.map((file) => send(file, batch)));
    if (batch === state) await land(batch);
  }

  function resume() {
    const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
    if (state.outcome != null) return reloaded ? finish(state.outcome) : dismiss();
    if (state.left && (!reloaded || location.pathname.includes(state.runs[0]))) {
      const others = new Set(state.runs).size - 1;
      const more = others ? ` and ${others} more, which the index lists` : "";
      return finish(`Imported this run${more}. Saved in ${state.folder}`);
    }
    state.errors.push(
      ...state.sending.splice(0).map((name) => `${name}: The page reloaded while it was sent. Import it again.`),
    );
    save();
    return land(state);
  }

  const onFileDrag = (type, handle) =>
    addEventListener(
      type,
      (event) => event.dataTransfer?.types.includes("Files") && (event.preventDefault(), handle(event)),
      { signal },
    );
  onFileDrag("dragover", () => (target.hidden = false));
  onFileDrag("dragleave", (event) => (target.hidden = !event.relatedTarget));
  onFileDrag("drop", (event) => {
    target.hidden = true;
    importFiles([...event.dataTransfer.files]);
  });

  const chooser = el("input", { type: "file", multiple: true, hidden: true });
  chooser.addEventListener("change", () => {
    importFiles([...chooser.files]);
    chooser.value = "";
  });
  target.append(chooser);
  addEventListener("click", (event) => event.target.closest("[data-import]") && chooser.click(), { signal });
  if (state) resume();
})();
