// The files of a drop. Those in a dropped folder are named by their path from it.
AgentScope.droppedFiles = (() => {
  /** @type {(reader: FileSystemDirectoryReader) => Promise<FileSystemEntry[]>} */
  async function allEntries(reader) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    return some.length ? [...some, ...(await allEntries(reader))] : [];
  }

  /** @type {(entry: FileSystemEntry) => Promise<File[]>} */
  async function filesIn(entry) {
    if (entry.isDirectory) {
      const entries = await allEntries(/** @type {FileSystemDirectoryEntry} */ (entry).createReader());
      return (await Promise.all(entries.map(filesIn))).flat();
    }
    /** @type {File} */
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [new File([file], entry.fullPath.slice(1))];
  }

  return async (transfer) => {
    // A drop's items can be read only during its event, so all are taken before the first wait.
    const dropped = [...transfer.items].map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesIn(entry) : (file ?? []);
    });
    return (await Promise.all(dropped)).flat();
  };
})();
