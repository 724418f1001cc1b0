// "Copy report": the run as Markdown for a pull request, with links to this page where others can open it.
AgentScope.runParts.report = (page) => {
  "use strict";
  const button = page.find("#as-copy");
  const label = button.textContent;

  button.addEventListener("click", async () => {
    const report = AgentScope.reportFor(page.data.report, page.data.reportAddress, location.href);
    try {
      await navigator.clipboard.writeText(report);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      const box = AgentScope.el(
        "textarea",
        { class: "as-input", readonly: true, rows: 8, "aria-label": "Report" },
        report,
      );
      page.tell("The browser keeps this page from the clipboard. Copy the report from here.", box);
      box.select();
    }
  });
};
