// Keeps the page current. EventSource gives up for good on an error status,
// such as a proxy's while an instance restarts, so this reconnects by itself.
import { applyUpdate } from "./dom.js";

const firstDelay = 250;
const longestDelay = 8_000;
// Longer than the server's lease, which ends with an event.
const longestSilence = 75_000;

const states = {
  connecting: ["Connecting", "busy"],
  live: ["Live", "good"],
  reconnecting: ["Reconnecting", "waiting"],
  closed: ["Disconnected", "bad"],
  ended: ["Ended", ""],
};

export function follow(path, bookmark, badge) {
  let source;
  let timer;
  let delay = firstDelay;

  function show(state) {
    const [text, tone] = states[state];
    if (badge.textContent !== text) badge.textContent = text;
    badge.className = `state ${tone}`;
  }

  function connectAfter(wait) {
    clearTimeout(timer);
    timer = setTimeout(connect, wait);
  }

  function connect() {
    source?.close();
    clearTimeout(timer);
    // Browsers allow six connections to a host, so hidden tabs give theirs up.
    if (document.hidden) return;
    source = new EventSource(`${path}/events?${new URLSearchParams({ bookmark })}`);
    connectAfter(longestSilence);
    source.addEventListener("renew", connect);
    source.addEventListener("update", ({ data }) => {
      const update = JSON.parse(data);
      applyUpdate(update);
      bookmark = update.bookmark ?? "";
      show(update.connection);
      if (update.connection === "live") delay = firstDelay;
      connectAfter(longestSilence);
    });
    source.addEventListener("error", () => {
      source.close();
      show(delay < longestDelay ? "reconnecting" : "closed");
      connectAfter(delay);
      delay = Math.min(2 * delay, longestDelay);
    });
  }

  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  show("connecting");
  connect();
}
