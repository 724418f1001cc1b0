// The Changes view: each file's net change, beside the list of its edits. Choosing an edit shows that one alone.
/** @type {(page: RunPage, parts: Pick<RunParts, "steps" | "clock">) => RunParts["changes"]} */
AgentScope.runParts.changes = (page, { steps, clock }) => {
  const { el, load, diffs, pieces, netChange } = AgentScope;
  const NET = 0;
  const MISFIT = "the file also changed between these edits, so they do not join exactly";
  /** By path, for the files that are drawn. @type {Map<string, number>} */
  const chosen = new Map();
  const editsOf = new Map(page.data.files.map((file) => [file.path, file.edits]));

  /** @typedef {{ number: number, diffs: RecordedDiff[], command: Piece[] | undefined }} StepEdit */

  /** @type {(file: HTMLElement) => string} */
  const pathOf = (file) => decodeURIComponent(file.id.replace("file-", ""));

  /** @type {(hunks: Hunk[]) => HTMLElement | null} */
  function counts(hunks) {
    const signs = hunks.flatMap(({ lines }) => lines.map(({ sign }) => sign));
    const [added, removed] = ["+", "-"].map((wanted) => signs.filter((sign) => sign === wanted).length);
    if (!added && !removed) return null;
    return el("span", { class: "counts" }, el("ins", null, `+${added}`), " ", el("del", null, `−${removed}`));
  }

  /** @type {(number: number, path: string) => Promise<StepEdit>} */
  async function readEdit(number, path) {
    const detail = await steps.detail(number);
    const [, command] = detail?.blocks?.find(([role]) => role === "command") ?? [];
    return { number, diffs: (detail?.diffs ?? []).filter((diff) => diff.path === path), command };
  }

  /**
   * A run's final patch is its own account of the net change, shell edits included.
   * @type {(path: string, edits: StepEdit[]) => Promise<NetChange | null>}
   */
  async function netOf(path, edits) {
    /** @type {RecordedDiff[]} */
    const patch = page.data.patch ? await load(page.data.patch) : [];
    const submitted = patch.filter((diff) => diff.path === path);
    const recorded = submitted.length ? submitted : edits.flatMap((edit) => edit.diffs);
    return recorded.some((diff) => diff.lines.length || diff.note) ? netChange(recorded) : null;
  }

  /** @type {(net: NetChange) => HTMLElement[]} */
  function drawNet({ hunks, note, fits }) {
    const caption = [note, !fits && MISFIT].filter(Boolean).join(" · ");
    if (!hunks.length && !caption) return [el("p", { class: "as-muted" }, "The edits cancel out.")];
    return [diffs.draw(hunks, caption)];
  }

  /** @type {(edit: StepEdit) => HTMLElement[]} */
  function drawEdit(edit) {
    if (edit.diffs.length) return edit.diffs.map((diff) => diffs.draw(diffs.hunksOf(diff), diff.note));
    return edit.command ? [el("pre", { class: "command" }, pieces.draw(edit.command))] : [];
  }

  /** @type {(file: HTMLElement) => Promise<void>} */
  async function fill(file) {
    const path = pathOf(file);
    const list = file.querySelector("ol");
    if (!list || file.dataset.filled) return;
    file.dataset.filled = "yes";
    const edits = await Promise.all((editsOf.get(path) ?? []).map((number) => readEdit(number, path)));
    const net = await netOf(path, edits);
    const pane = el("div", { class: "pane" });
    /** @type {Map<number, HTMLButtonElement>} */
    const buttons = new Map();

    /** @type {(number: number) => void} */
    function show(number) {
      const edit = edits.find((one) => one.number === number);
      chosen.set(path, number);
      pane.replaceChildren(...(edit ? drawEdit(edit) : net ? drawNet(net) : []));
      steps.enhance(pane);
      for (const [other, button] of buttons) button.ariaPressed = String(other === number);
    }

    /** @type {(number: number, ...label: Child[]) => HTMLButtonElement} */
    function button(number, ...label) {
      const node = el("button", { onclick: () => show(number) }, label);
      buttons.set(number, node);
      return node;
    }

    const items = [...list.children];
    edits.forEach((edit, at) => {
      if (!edit.diffs.length && !edit.command) return;
      const size = counts(edit.diffs.flatMap(diffs.hunksOf)) ?? el("span", null, edit.command && "by shell");
      items[at].prepend(button(edit.number, clock.at(edit.number) || `Edit ${at + 1}`, " ", size));
    });
    if (net) list.prepend(el("li", null, button(NET, "Net change", " ", counts(net.hunks))));
    if (buttons.size) list.before(pane);
    if (page.root.dataset.archive) {
      const href = `${page.root.dataset.archive}?${new URLSearchParams({ file: path })}`;
      list.append(el("li", { class: "history" }, el("a", { href }, "Every run that changed this file")));
    }
    show(chosen.get(path) ?? (net ? NET : ([...buttons.keys()].pop() ?? NET)));
  }

  // A diff is stored once, with its step, and loaded when the reader gets near its file.
  function prepare() {
    const nearing = new IntersectionObserver(
      (entries) => {
        for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
          nearing.unobserve(target);
          fill(/** @type {HTMLElement} */ (target)).catch(page.loadFailed);
        }
      },
      { rootMargin: "1200px" },
    );
    for (const file of page.all(".file")) nearing.observe(file);
  }

  function showChosen() {
    const drawnBefore = page.all(".file").filter((file) => chosen.has(pathOf(file)));
    return Promise.all(drawnBefore.map(fill));
  }

  return { prepare, chosen, showChosen };
};
