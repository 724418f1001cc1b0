// The report's links lead to the page at `address`. One that works only on this computer has no place in a pull request.
AgentScope.reportFor = (report, placeholder, address) => {
  const { protocol, hostname, origin, pathname } = new URL(address);
  const isLocal = /(^|\.)localhost$|^127\.[\d.]+$|^0\.0\.0\.0$|^\[::1?\]$/.test(hostname);
  if (/^https?:$/.test(protocol) && !isLocal) {
    // A bracket would end a Markdown link.
    const page = (origin + pathname).replaceAll("(", "%28").replaceAll(")", "%29");
    return report.replaceAll(placeholder, () => page);
  }
  // A step keeps its words; the link to the whole run goes, with the dot before it.
  return report.replace(/( · )?\[([^[\]]*)\]\(([^#()]*)(#[^()]*)?\)/g, (link, dot, label, target, step) => {
    if (target !== placeholder) return link;
    return step ? (dot ?? "") + label : "";
  });
};
