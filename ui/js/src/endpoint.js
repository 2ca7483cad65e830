// Posts to the handler in handler.go.
import { ChatError } from "./error.js";

/** @import { ClientOptions, ErrorCode, Words } from "../types/index.js" */
/** @typedef {{code: ErrorCode, message: string}} Failure */

// The handler takes 30 s at most, and attachments may take a while to reach it.
const commandPatience = 120_000;

export class Endpoint {
  /** @type {Words | undefined} those of the latest state */
  words;

  /** @param {ClientOptions} options */
  constructor({ url = "/", fetch = (address, init) => globalThis.fetch(address, init) }) {
    this.url = url;
    this.fetch = fetch;
  }

  /**
   * @param {object} request
   * @param {AbortSignal} signal
   * @returns {Promise<Response>} one that is no refusal
   */
  async post(request, signal) {
    const headers = { "Content-Type": "application/json" };
    const response = await this.fetch(this.url, { method: "POST", headers, body: JSON.stringify(request), signal });
    if (response.ok) return response;
    /** @type {{error: Failure}} */
    const { error } = await response.json();
    // A proxy's answer has no such members.
    throw error.code && error.message ? new ChatError(error.code, error.message) : new TypeError(`status ${response.status}`);
  }

  /**
   * @param {object} request
   * @returns {Promise<string>} the id of the chat that it made or sent to
   */
  async command(request) {
    try {
      const response = await this.post(request, AbortSignal.timeout(commandPatience));
      return (await response.json()).chat ?? "";
    } catch (cause) {
      throw this.errorOf(cause);
    }
  }

  /** @param {unknown} cause */
  errorOf(cause) {
    if (cause instanceof ChatError) return cause;
    // Until Go has been reached once, there are only the browser's words.
    return new ChatError("offline", this.words?.offline ?? String(cause), { cause });
  }
}
