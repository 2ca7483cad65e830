import { createMirror } from "../mirror/mirror.js";
import { ChatError } from "./error.js";

/** @import { Connection, Frame } from "./connection.js" */
/** @import { Snapshot, Words } from "../types/index.js" */
/** @import { Mirror } from "../types/mirror.js" */

/**
 * A Watch keeps one state up to date while it has subscribers.
 * @template {{revision: number, words: Words}} State
 */
export class Watch {
  /** @type {Set<{listener: () => void}>} */
  #subscribers = new Set();
  /** @type {Snapshot<State>} */
  #snapshot = { state: undefined, error: undefined };
  #published = this.#snapshot;
  #series = "";
  /** @type {Mirror<State> | undefined} */
  #mirror;

  /**
   * @param {Connection} connection
   * @param {() => object} describe says what to watch
   */
  constructor(connection, describe) {
    this.connection = connection;
    this.describe = describe;
  }

  getSnapshot = () => this.#published;

  /** @param {() => void} listener */
  subscribe = (listener) => {
    const subscriber = { listener };
    this.#subscribers.add(subscriber);
    if (this.#subscribers.size === 1) this.connection.add(this);
    return () => {
      if (this.#subscribers.delete(subscriber) && this.#subscribers.size === 0) this.connection.delete(this);
    };
  };

  /** Asks again, after a change of what to watch. */
  renew() {
    if (this.#subscribers.size > 0) this.connection.renew();
  }

  request() {
    return { ...this.describe(), series: this.#series, revision: this.#mirror?.state?.revision ?? 0 };
  }

  /** @param {Frame} frame */
  receive({ series, patches = [], error }) {
    if (error) return this.fail(new ChatError(error.code, error.message));
    if (series && series !== this.#series) {
      this.#series = series;
      this.#mirror = createMirror({ onChange() {}, requestState: () => this.#recover() });
    }
    for (const patch of patches) this.#mirror?.receive(patch);
    const state = this.#mirror?.state;
    if (!state) return;
    this.connection.endpoint.words = state.words;
    if (state !== this.#snapshot.state || this.#snapshot.error) this.#snapshot = { state, error: undefined };
  }

  /** After a gap, a new series begins with the whole state. */
  #recover() {
    this.#series = "";
    this.renew();
  }

  /** @param {ChatError} error */
  fail(error) {
    const last = this.#snapshot.error;
    if (last?.code !== error.code || last.message !== error.message) this.#snapshot = { ...this.#snapshot, error };
  }

  publish() {
    if (this.#published === this.#snapshot) return;
    this.#published = this.#snapshot;
    // One that throws must not break the stream for the others.
    for (const subscriber of this.#subscribers) queueMicrotask(() => this.#subscribers.has(subscriber) && subscriber.listener());
  }
}
