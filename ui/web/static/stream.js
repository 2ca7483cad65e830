// Reads the frames of stream.go, and reconnects for as long as the page is in sight.

/**
 * @typedef {object} Address
 * @property {string} page
 * @property {string} events
 * @property {string} send
 *
 * @typedef {object} Frame
 * @property {import("./dom.js").Edit[]} [edits]
 * @property {string} [cursor]
 * @property {Address} [moved]
 * @property {boolean} [renew]
 *
 * @typedef {object} Listener
 * @property {() => URL | null} address gives that of the next stream, if there is to be one
 * @property {(frame: Frame) => void} frame
 * @property {(refusal: string) => void} lost gets the server's reason, if it gave one
 */

export const headers = { "X-Requested-With": "fetch" };

const firstDelay = 250;
const longestDelay = 8_000;
// The server sends something every 10 s, and may take 15 s to begin.
const longestSilence = 25_000;

/**
 * @param {Listener} listener
 * @returns {() => void} a function that starts a new stream at once
 */
export function follow(listener) {
  let current = new AbortController();
  let timer = 0;
  let delay = firstDelay;

  /** @param {string} refusal */
  function retry(refusal = "") {
    current.abort();
    listener.lost(refusal);
    clearTimeout(timer);
    timer = setTimeout(connect, delay * (0.75 + Math.random() / 4));
    delay = Math.min(2 * delay, longestDelay);
  }

  function expectMore() {
    clearTimeout(timer);
    timer = setTimeout(retry, longestSilence);
  }

  /**
   * @param {URL} address
   * @param {AbortSignal} signal
   * @returns {Promise<string>} the server's reason, if it refused
   */
  async function read(address, signal) {
    const response = await fetch(address, { headers, signal });
    if (!response.ok || !response.body) return await reasonOf(response);
    for await (const frame of framesOf(response.body)) {
      if (signal.aborted) break;
      delay = firstDelay;
      expectMore();
      listener.frame(frame);
      if (frame.renew) connect();
    }
    return "";
  }

  async function connect() {
    current.abort();
    clearTimeout(timer);
    const address = listener.address();
    // Browsers allow six connections to a host, so hidden tabs give theirs up.
    if (!address || document.hidden) return;
    current = new AbortController();
    const { signal } = current;
    expectMore();
    const refusal = await read(address, signal).catch(() => "");
    if (!signal.aborted) retry(refusal);
  }

  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  addEventListener("offline", () => listener.address() && retry());
  connect();
  return connect;
}

/**
 * The handler words its refusals. A proxy's page is no such thing.
 * @param {Response} response
 */
export async function reasonOf(response) {
  return response.headers.get("Content-Type")?.startsWith("text/plain") ? (await response.text()).trim() : "";
}

/**
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 * @returns {AsyncGenerator<Frame>}
 */
async function* framesOf(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = begun + lines[0];
    begun = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("data: ")) yield JSON.parse(line.slice("data: ".length));
    }
  }
}
