// Drives trace.js from a server: it posts what the person did, and gets the frame that
// follows. When there is nothing to post, a request waits for the trace to change.

/**
 * @typedef {import("./trace.js").Action} Action
 * @typedef {import("./trace.js").Frame} Frame
 * @typedef {{ Frame: Frame, Name: string, Same?: number[], State?: object }} Reply of traceview.go
 */

const firstDelay = 250;
const longestDelay = 8_000;
// The server answers within 10 s, and may take 15 s to begin.
const longestSilence = 30_000;
const mostActions = 64;
/** Of these, only the latest in a row counts. */
const superseded = ["ScrollTo", "Search"];

class Driver {
  page = crypto.getRandomValues(new Uint32Array(4)).join("-");
  height = 0;
  /** @type {Action[]} */
  actions = [];
  /** How many of the actions the server may have seen, and how many before them are done. */
  sent = 0;
  done = 0;
  state = {};
  /** @type {Reply | undefined} */
  last;
  /** Whether there is news for the server, or the page needs a frame at once. */
  urgent = false;
  /** Ends a wait, for a change or for the next attempt. */
  waiting = new AbortController();

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  start() {
    const { root } = this;
    root.addEventListener("eve-act", (event) => this.queue(/** @type {CustomEvent<Action>} */ (event).detail));
    root.addEventListener("eve-resize", (event) => {
      this.height = /** @type {CustomEvent<number>} */ (event).detail;
      this.hurry();
    });
    document.addEventListener("visibilitychange", () => this.hurry());
    addEventListener("online", () => this.hurry());
    this.run();
  }

  /** @param {Action} action */
  queue(action) {
    const isUnsent = this.actions.length > this.sent;
    if (isUnsent && superseded.includes(action.Name) && this.actions.at(-1)?.Name === action.Name) this.actions.pop();
    this.actions.push(action);
    this.hurry();
  }

  hurry() {
    this.urgent = true;
    this.waiting.abort();
  }

  async run() {
    let delay = firstDelay;
    while (this.root.isConnected) {
      this.waiting = new AbortController();
      // Browsers allow six connections to a host, so hidden tabs give theirs up.
      if (document.hidden || !this.height) {
        await this.pause(longestSilence);
      } else if (await this.exchange()) {
        delay = firstDelay;
      } else {
        this.waiting = new AbortController();
        await this.pause(delay * (0.75 + Math.random() / 4));
        delay = Math.min(2 * delay, longestDelay);
        this.urgent = true;
      }
    }
  }

  /** @param {number} longest */
  pause(longest) {
    return new Promise((resolve) => {
      setTimeout(resolve, longest);
      this.waiting.signal.addEventListener("abort", resolve);
    });
  }

  /** @returns {Promise<boolean>} false if it failed */
  async exchange() {
    const Actions = this.actions.slice(0, mostActions);
    const Wait = !this.urgent && Actions.length === 0;
    this.urgent = false;
    this.sent = Actions.length;
    const timeout = AbortSignal.timeout(longestSilence);
    let reason = "";
    try {
      const response = await fetch(this.root.dataset.frames ?? "", {
        method: "POST",
        headers: { "X-Requested-With": "fetch", "Content-Type": "application/json" },
        body: JSON.stringify({ Page: this.page, Height: this.height, State: this.state, Done: this.done, Actions, Frame: this.last?.Name, Wait }),
        signal: Wait ? AbortSignal.any([timeout, this.waiting.signal]) : timeout,
      });
      if (response.ok) {
        this.show(await response.json());
        return true;
      }
      // The handler words its refusals. A proxy's page is no such thing.
      if (response.headers.get("Content-Type")?.startsWith("text/plain")) reason = (await response.text()).trim();
    } catch {
      if (Wait && this.waiting.signal.aborted) return true;
    }
    this.root.dispatchEvent(new CustomEvent("eve-lost", { detail: reason }));
    return false;
  }

  /** @param {Reply} reply */
  show(reply) {
    const fields = reply.Frame.Detail.Fields ?? [];
    for (const i of reply.Same ?? []) fields[i].Text = this.last?.Frame.Detail.Fields?.[i].Text;
    this.last = reply;
    this.state = reply.State ?? this.state;
    this.done += this.actions.splice(0, this.sent).length;
    this.sent = 0;
    this.root.dispatchEvent(new CustomEvent("eve-frame", { detail: { ...reply.Frame, behind: this.actions.length > 0 } }));
  }
}

for (const root of document.querySelectorAll(".eve-trace[data-frames]")) new Driver(/** @type {HTMLElement} */ (root)).start();

export {};
