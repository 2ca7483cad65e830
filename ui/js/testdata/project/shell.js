// What Wails gives a page, over plain requests to the test's server.
const events = new EventSource("/events");
const ready = new Promise((resolve) => events.addEventListener("open", resolve));

/** @param {string} body */
async function Call(body) {
  await ready;
  const response = await fetch("/call", { method: "POST", body });
  if (!response.ok) throw await response.text();
  return await response.text();
}

Object.assign(globalThis, {
  go: { js: { Bridge: { Call } } },
  runtime: {
    EventsOn: (name, listener) => events.addEventListener(name, (event) => listener(event.data)),
    BrowserOpenURL: (url) => (globalThis.opened = url),
  },
});
