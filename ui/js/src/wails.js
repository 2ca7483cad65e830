import { bridgeFetch } from "./bridge.js";

/**
 * What Wails puts in every page, with a bound js.Bridge.
 * @typedef {object} Wails
 * @property {{js: {Bridge: {Call(message: string): Promise<string>}}}} go
 * @property {{EventsOn(name: string, listener: (data: string) => void): void, BrowserOpenURL(url: string): void}} runtime
 */

const wails = /** @type {Wails} */ (/** @type {unknown} */ (globalThis));

/** @type {typeof import("../types/wails.js").wailsFetch} */
export function wailsFetch() {
  return bridgeFetch({
    call: (message) => wails.go.js.Bridge.Call(message),
    listen: (name, listener) => wails.runtime.EventsOn(name, listener),
  });
}

/** @type {typeof import("../types/wails.js").openLinksOutside} */
export function openLinksOutside() {
  /** @param {MouseEvent} event */
  function open(event) {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link || event.defaultPrevented || event.button > 1) return;
    if (!["http:", "https:", "mailto:"].includes(link.protocol) || link.origin === location.origin) return;
    event.preventDefault();
    wails.runtime.BrowserOpenURL(withoutShellCharacters(link));
  }
  addEventListener("click", open);
  addEventListener("auxclick", open);
}

/**
 * Wails refuses an address that has them, as sign-in links often do.
 * @param {HTMLAnchorElement} link
 */
function withoutShellCharacters(link) {
  return link.href.replace(/[;|`$\\<>*{}[\]()~! ]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}
