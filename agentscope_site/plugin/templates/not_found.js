// One 404 page answers for the whole site, and the note is true only of an address in the archive.
{
  const note = /** @type {HTMLElement} */ (document.getElementById("as-missing-run"));
  const archive = new URL(note.dataset.archive ?? "", location.href).pathname;
  // Without `site_url`, the folders above the archive's are not known.
  note.hidden = !location.pathname.includes(archive);
}
