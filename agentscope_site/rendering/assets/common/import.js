// Drop trace files on a served page, or choose them, and land on the run.
// An import ends on another page than it began on, so its progress is kept in sessionStorage.
(() => {
  "use strict";
  const { el } = AgentScope;
  const KEY = "agentscope-import";
  const POLL_MS = 300;
  const PATIENCE_MS = 10 * 60 * 1000;
  const MOST_FILES = 300; // their names must fit one address
  const TOO_MANY = `One import takes up to ${MOST_FILES} files. Copy them into the traces folder instead.`;
  const meta = document.querySelector('meta[name="agentscope-import"]');
  const served = document.getElementById("as-live");
  // This runs again in the same window: for the same page after an update, and for another with instant navigation.
  if (served && window.agentscopeImport?.served === served) return;
  window.agentscopeImport?.abort();
  if (!meta) return;
  const { signal } = (window.agentscopeImport = Object.assign(new AbortController(), { served }));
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

  // In one request, since a session's sub-agents and other companions are files of their own.
  async function send(files, batch) {
    const query = new URLSearchParams(files.flatMap((file) => [["name", file.name], ["size", file.size]]));
    const request = { method: "POST", headers: { "X-AgentScope-Import": "1" }, body: new Blob(files) };
    const answer = await fetch(new URL(`?${query}`, endpoint), request)
      .then((response) => response.json())
      .catch(() => ({ error: "The files could not be sent. Check that the server still runs." }));
    batch.sending = [];
    batch.errors.push(...(answer.error?.split("\n") ?? answer.errors ?? []));
    batch.runs.push(...(answer.runs ?? []));
    if (batch === state) save();
  }

  async function isReady(run, batch) {
    const answer = await fetch(new URL(`?run=${run}`, endpoint))
      .then((response) => response.json())
      .catch(() => ({}));
    batch.folder = answer.folder;
    batch.failure = answer.error;
    return answer.ready;
  }

  async function land(batch) {
    const [run] = batch.runs;
    if (!run) return finish();
    say("Building the run’s page…", batch.errors);
    while (!(await isReady(run, batch))) {
      if (signal.aborted || batch !== state) return;
      if (batch.failure) return finish(batch.failure);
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
    if (files.length > MOST_FILES) return say("", [TOO_MANY]);
    const batch = (state = {
      sending: files.map((file) => file.name),
      runs: [],
      errors: [],
      until: Date.now() + PATIENCE_MS,
    });
    save();
    say(`Importing ${files.length === 1 ? files[0].name : `${files.length} files`}…`);
    await send(files, batch);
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
    AgentScope.droppedFiles(event.dataTransfer).then(importFiles);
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
