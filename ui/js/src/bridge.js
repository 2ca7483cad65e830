// The page's end of bridge.go.
import { fromBase64, randomID, toBase64 } from "./bytes.js";

/** @import { Channel } from "../types/index.js" */
/** @typedef {{id: string, number: number, data?: string, end?: "done" | "broken"}} Chunk */

const statusesWithoutBody = [204, 205, 304];

/** @type {typeof import("../types/index.js").bridgeFetch} */
export function bridgeFetch(channel) {
  /** @type {Map<string, Exchange>} */
  const exchanges = new Map();
  channel.listen("evestore", (data) => {
    /** @type {Chunk} */
    const chunk = JSON.parse(data);
    exchanges.get(chunk.id)?.receive(chunk);
  });
  // Go would notice by itself, but only after a while.
  globalThis.addEventListener?.("pagehide", () => exchanges.forEach((exchange) => exchange.fail(new TypeError("the page has gone"))));

  return async (address, { method = "GET", headers, body, signal } = {}) => {
    // A Response encodes any kind of body, and says which type that gives.
    const encoded = new Response(body, { headers });
    const header = Object.fromEntries(encoded.headers);
    const { pathname, search } = new URL(address, globalThis.location?.href ?? "http://localhost/");
    const request = { method, path: pathname + search, header, body: await toBase64(await encoded.blob()) };
    signal?.throwIfAborted();

    const id = randomID();
    const abort = () => exchange.fail(signal?.reason);
    const exchange = new Exchange(channel, id, () => {
      exchanges.delete(id);
      signal?.removeEventListener("abort", abort);
    });
    exchanges.set(id, exchange);
    signal?.addEventListener("abort", abort);
    return await exchange.open(request);
  };
}

class Exchange {
  #asked = 0;
  #received = 0;
  #over = false;
  /** @type {(reason: unknown) => void} tells whoever waits for the head, or reads the body */
  #reject = () => {};
  /** @type {ReadableStreamDefaultController<Uint8Array> | undefined} */
  #body;

  /**
   * @param {Channel} channel
   * @param {string} id
   * @param {() => void} forget
   */
  constructor(channel, id, forget) {
    this.channel = channel;
    this.id = id;
    this.forget = forget;
  }

  /**
   * @param {object} request
   * @returns {Promise<Response>}
   */
  open(request) {
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      this.#call("open", request)
        .then((head) => (this.#over ? this.#close() : resolve(this.#respond(JSON.parse(head)))))
        .catch(this.#callFailed);
    });
  }

  /** @param {{status: number, header: Record<string, string[]>}} head */
  #respond({ status, header }) {
    const headers = Object.fromEntries(Object.entries(header).map(([name, values]) => [name, values.join(", ")]));
    if (statusesWithoutBody.includes(status)) {
      this.#close();
      return new Response(null, { status, headers });
    }
    const body = new ReadableStream({
      start: (controller) => {
        this.#body = controller;
        this.#reject = (reason) => controller.error(reason);
      },
      pull: () => this.#ask(),
      cancel: () => this.#close(),
    });
    return new Response(body, { status, headers });
  }

  #ask() {
    if (this.#asked > this.#received) return;
    this.#asked++;
    this.#call("read").catch(this.#callFailed);
  }

  /** @param {unknown} cause */
  #callFailed = (cause) => this.fail(new TypeError("the call failed", { cause }));

  /** @param {Chunk} chunk */
  receive({ number, data = "", end }) {
    if (number <= this.#received) return;
    this.#received++;
    if (number !== this.#received || end === "broken") return this.fail(new TypeError("the response broke off"));
    if (!end) return this.#body?.enqueue(fromBase64(data));
    this.#finish();
    this.#body?.close();
  }

  /** @param {unknown} reason */
  fail(reason) {
    if (this.#over) return;
    this.#close();
    this.#reject(reason);
  }

  #close() {
    this.#finish();
    this.#call("close").catch(() => {}); // Go may have ended it first
  }

  #finish() {
    this.#over = true;
    this.forget();
  }

  /**
   * @param {string} verb
   * @param {object} [fields]
   */
  async #call(verb, fields) {
    return await this.channel.call(JSON.stringify({ do: verb, id: this.id, ...fields }));
  }
}
