// Opens a step as a link to it would, and gives the text that the reader then sees.
window.shownText = async (id) => {
  const pause = () => new Promise((resume) => setTimeout(resume, 10));
  while (!document.querySelector(".as-run.ready")) await pause();
  location.hash = id;
  while (!document.getElementById(id)?.matches(".current")) await pause();
  await pause();
  // biome-ignore lint/performance/useDomNodeTextContent: what is hidden must be left out.
  return document.getElementById(id).innerText;
};
