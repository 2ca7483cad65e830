// Reads the frames of stream.go: one stream, for all that a page watches.

/** @import { Endpoint, Failure } from "./endpoint.js" */
/** @import { Watch } from "./watch.js" */
/** @import { Patch } from "../types/mirror.js" */
/** @typedef {{watch?: number, series?: string, patches?: Patch<any>[], error?: Failure, renew?: boolean}} Frame */

const firstDelay = 250;
const longestDelay = 8_000;
// The handler sends something every 10 s.
const longestSilence = 25_000;

export class Connection {
  /** @type {Set<Watch<any>>} */
  #watches = new Set();
  #current = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #delay = firstDelay;
  #due = false;

  /** @param {Endpoint} endpoint */
  constructor(endpoint) {
    this.endpoint = endpoint;
  }

  /** @param {Watch<any>} watch */
  add(watch) {
    this.#watches.add(watch);
    globalThis.document?.addEventListener("visibilitychange", this.renew);
    globalThis.addEventListener?.("online", this.renew);
    this.renew();
  }

  /** @param {Watch<any>} watch */
  delete(watch) {
    this.#watches.delete(watch);
    this.renew();
    if (this.#watches.size > 0) return;
    globalThis.document?.removeEventListener("visibilitychange", this.renew);
    globalThis.removeEventListener?.("online", this.renew);
  }

  /** Starts a new stream. All the reasons of one render share it. */
  renew = () => {
    if (this.#due) return;
    this.#due = true;
    this.#current.abort();
    queueMicrotask(() => this.#connect());
  };

  async #connect() {
    this.#due = false;
    clearTimeout(this.#timer);
    // Browsers allow six connections to a host, so hidden tabs give theirs up.
    if (this.#watches.size === 0 || globalThis.document?.hidden) return;
    this.#current = new AbortController();
    const { signal } = this.#current;
    const cause = await this.#read([...this.#watches], signal).catch((error) => error);
    if (!signal.aborted) this.#retry(cause);
  }

  /**
   * @param {Watch<any>[]} watches
   * @param {AbortSignal} signal
   */
  async #read(watches, signal) {
    this.#expectMore();
    const { body } = await this.endpoint.post({ do: "watch", watches: watches.map((watch) => watch.request()) }, signal);
    for await (const frames of framesOf(/** @type {ReadableStream} */ (body))) {
      if (signal.aborted) break;
      this.#expectMore();
      for (const frame of frames) {
        if (frame.watch !== undefined) watches[frame.watch].receive(frame);
        if (frame.series) this.#delay = firstDelay;
        if (frame.renew) this.renew();
      }
      for (const watch of watches) watch.publish();
    }
    throw new TypeError("the stream broke off");
  }

  #expectMore() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#retry(new TypeError("the stream fell silent")), longestSilence);
  }

  /** @param {unknown} cause */
  #retry(cause) {
    this.#current.abort();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.renew, this.#delay * (0.75 + Math.random() / 4));
    this.#delay = Math.min(2 * this.#delay, longestDelay);
    const error = this.endpoint.errorOf(cause);
    for (const watch of [...this.#watches]) {
      watch.fail(error);
      watch.publish();
    }
  }
}

/**
 * Yields together the frames that came together, so that a page which is behind draws once.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 * @returns {AsyncGenerator<Frame[]>}
 */
async function* framesOf(body) {
  const prefix = "data: ";
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? "";
    yield lines.filter((line) => line.startsWith(prefix)).map((line) => JSON.parse(line.slice(prefix.length)));
  }
}
