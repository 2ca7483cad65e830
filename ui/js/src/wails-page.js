// WailsPages, in wails.go, puts this before a page's own modules.
import { openLinksOutside, wailsFetch } from "./wails.js";

const native = fetch;
const bridged = wailsFetch();

/** @param {string | URL} address */
function isOurs(address) {
  const { protocol, host } = new URL(address, location.href);
  return protocol === location.protocol && host === location.host;
}

globalThis.fetch = (address, init) => (address instanceof Request || !isOurs(address) ? native(address, init) : bridged(address, init));
openLinksOutside();
addEventListener("keydown", (event) => event.key === "F5" && location.reload());
