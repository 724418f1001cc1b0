// The one changed file that the text in the file filter means, however it was typed or pasted.
AgentScope.paths = (() => {
  /** @param {string} typed */
  const tidy = (typed) =>
    typed
      .trim()
      .replaceAll("\\", "/")
      .replace(/^(\.\/)+/, "");

  /** @type {Paths["named"]} */
  function named(typed, rows) {
    const path = tidy(typed);
    if (!path) return "";
    const changed = [...new Set(rows.flatMap((row) => row.files))];
    // A whole path means that file alone, so that the history of README.md leaves out docs/README.md.
    if (changed.includes(path)) return path;
    const ending = `/${path.toLowerCase()}`;
    const endingSo = changed.filter((file) => `/${file.toLowerCase()}`.endsWith(ending));
    if (endingSo.length) return endingSo.length === 1 ? endingSo[0] : "";
    if (!/^(~?\/|[A-Za-z]:\/)/.test(path)) return "";
    const withinAbsolute = changed.filter((file) => path.endsWith(`/${file}`));
    return withinAbsolute.sort((a, b) => b.length - a.length)[0] ?? "";
  }

  return { tidy, named };
})();
