// What only a script can do: copying, and times in the person's own zone.
import { headers } from "./stream.js";

/**
 * @param {HTMLButtonElement} button one that copies a block of code, or a reply
 * @param {string} copied what it says afterwards
 */
export async function copy(button, copied) {
  const text = button.dataset.copy ? replyOf(button.dataset.copy, button.value) : Promise.resolve(codeOf(button));
  // Safari takes only a write that begins with the click.
  const blob = text.then((value) => new Blob([value], { type: "text/plain" }));
  await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const label = (button.dataset.label ??= button.textContent ?? "");
  button.textContent = copied;
  setTimeout(() => (button.textContent = label), 1500);
}

/**
 * @param {string} address
 * @param {string} id
 */
async function replyOf(address, id) {
  const url = new URL(address, location.href);
  url.searchParams.set("message", id);
  const response = await fetch(url, { headers });
  if (!response.ok) throw new Error(response.statusText);
  return await response.text();
}

/** @param {Element} button */
function codeOf(button) {
  const all = [...document.querySelectorAll("[data-code]")];
  const pieces = [];
  for (const piece of all.slice(all.findIndex((element) => element.contains(button)))) {
    pieces.push(piece.querySelector("code")?.textContent);
    if (!piece.hasAttribute("data-continued")) break;
  }
  return pieces.join("\n");
}

export function localizeTimes() {
  const language = document.documentElement.lang || undefined;
  for (const element of document.querySelectorAll("#eve-list time")) {
    const time = new Date(element.getAttribute("datetime") ?? "");
    const today = time.toDateString() === new Date().toDateString();
    element.textContent = time.toLocaleString(language, today ? { timeStyle: "short" } : { dateStyle: "medium" });
  }
}
