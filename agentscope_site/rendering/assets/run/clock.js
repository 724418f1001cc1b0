// Each step's time in the reader's zone. Times that were recorded without a zone stay as they are.
AgentScope.runParts.clock = (page, { steps }) => {
  const { times, zoned } = page.data;
  const first = Object.values(times).find((time) => time != null);
  const format = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: zoned ? undefined : "UTC", ...options });
  const clock = format({ timeStyle: "medium" });
  const day = format({ day: "numeric", month: "short" });
  const done = new WeakSet();

  function update() {
    for (const [number, row] of steps.rows) {
      if (done.has(row) || !row.isConnected || times[number - 1] == null) continue;
      done.add(row);
      const at = times[number - 1] * 1000;
      const date = row.matches(".prompt") ? `${day.format(at)} ` : "";
      row.querySelector("time").textContent = date + clock.format(at);
    }
  }

  const zone = zoned && first != null ? clock.resolvedOptions().timeZone : "an unrecorded zone";
  page.find("#as-zone").textContent =
    page.find(".step time") || first != null ? `Times in ${zone}` : "No times recorded";
  page.on("shown", update);
  update();
  return { at: (number) => (times[number - 1] == null ? "" : clock.format(times[number - 1] * 1000)) };
};
