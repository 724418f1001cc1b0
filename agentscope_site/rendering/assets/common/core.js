// What every page shares. Trace text reaches the DOM through `el` or textContent, never as markup.
window.AgentScope = (() => {
  "use strict";
  const loads = new Map();

  function fill(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes ?? {})) {
      if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
      else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
    }
    node.append(...children.flat().filter((child) => child != null && child !== false));
    return node;
  }

  const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
  const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  function unpack(base64) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
    return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  }

  // Data files are scripts that call `deliver`, because fetch fails from file://.
  function deliver(base64) {
    document.currentScript.payload = base64;
  }

  function request(url) {
    return new Promise((resolve, reject) => {
      const script = el("script", { src: url });
      script.onload = script.onerror = () => {
        script.remove();
        if (script.payload) return resolve(script.payload);
        reject(new Error(`Could not load ${url}`));
      };
      document.head.append(script);
    });
  }

  function read(url) {
    const embedded = document.querySelector(`[data-file="${CSS.escape(url)}"]`);
    if (embedded) return unpack(embedded.textContent);
    return window.AgentScopeEncryption ? AgentScopeEncryption.load(url, request) : request(url).then(unpack);
  }

  function load(url) {
    if (!loads.has(url)) {
      loads.set(url, read(url));
      loads.get(url).catch(() => loads.delete(url));
    }
    return loads.get(url);
  }

  const dayAndTime = { year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
  const formats = {
    zoned: new Intl.DateTimeFormat("en-GB", { ...dayAndTime, timeZoneName: "short" }),
    plain: new Intl.DateTimeFormat("en-GB", dayAndTime),
  };

  // An ISO time in the reader's zone. One recorded without a zone is shown as it was recorded.
  const moment = (iso) => formats[/(Z|[+-]\d\d:\d\d)$/.test(iso) ? "zoned" : "plain"].format(new Date(iso));

  const whole = new Intl.NumberFormat("en-US");
  const count = (number, noun) => `${whole.format(number)} ${noun}${number === 1 ? "" : "s"}`;

  return { el, svg, unpack, deliver, load, moment, count };
})();
