// Keeps the chat current, and posts its forms without leaving the page. They all work
// without this too.
import { Composer, fromTemplate, newKey } from "./composer.js";
import { apply } from "./dom.js";
import { copy, localizeTimes } from "./extras.js";
import { RequestGuard } from "./requests.js";
import { keepingPlace } from "./scroll.js";
import { follow, headers, reasonOf } from "./stream.js";

/** @import { Address, Frame } from "./stream.js" */

const chat = /** @type {HTMLElement} */ (document.getElementById("eve-chat"));
const words = chat.dataset;
const scroller = /** @type {HTMLElement} */ (chat.querySelector(".eve-scroll"));
const typed = /** @type {HTMLElement} */ (chat.querySelector(".eve-typed"));
const form = document.getElementById("eve-composer");
const composer = form instanceof HTMLFormElement ? new Composer(form, warn) : null;
const guard = new RequestGuard(chat, () => warn(words.changed, 6_000));

let { events = "", cursor = "" } = chat.dataset;
/** @type {{from: string, before: string} | null} the earlier messages that were asked for */
let wanted = null;
let alertTimer = 0;
let alertEndsWithOutage = false;
/** Messages go one at a time, so that the second finds the chat that the first began. */
let sending = Promise.resolve();
let refusals = 0;
let shownAt = location.pathname + location.search;

/**
 * @param {string} [text]
 * @param {number} [time] after which it goes
 */
function warn(text = "", time) {
  clearTimeout(alertTimer);
  alertEndsWithOutage = false;
  const line = chat.querySelector(".eve-alert");
  if (line && line.textContent !== text) guard.around(() => (line.textContent = text));
  if (time) alertTimer = setTimeout(warn, time);
}

/** @param {Frame} frame */
function show({ edits = [], cursor: next, moved }) {
  if (chat.classList.contains("eve-down") && alertEndsWithOutage) warn();
  chat.classList.remove("eve-down");
  const focused = document.activeElement;
  const wasInRequest = Boolean(focused?.closest(".eve-request"));
  const change = () => keepingPlace(scroller, () => edits.forEach(apply));
  // Measuring costs a layout, which a frame of text must not.
  if (edits.some(({ id }) => id === "eve-dock" || id.endsWith("-request"))) guard.around(change);
  else change();
  cursor = next ?? cursor;

  if (typed.firstChild) dropTyped();
  if (focused && !focused.isConnected) refocus(wasInRequest);
  if (edits.some(({ id }) => id === "eve-earlier")) wanted = null;
  if (edits.some(({ id }) => id === "eve-list")) localizeTimes();
  if (edits.some(({ id }) => id === "eve-heading") && "ownPage" in words) document.title = chat.querySelector("h1")?.textContent ?? "";
  if (moved) move(moved, "replaceState");
}

/**
 * The focus never goes to a button, where a key that is still down would press it.
 * @param {boolean} wasInRequest
 */
function refocus(wasInRequest) {
  const request = wasInRequest ? chat.querySelector(".eve-request") : null;
  const box = composer?.box.checkVisibility() && !matchMedia("(pointer: coarse)").matches ? composer.box : null;
  /** @type {HTMLElement} */ (request ?? box ?? scroller).focus({ preventScroll: true });
}

/**
 * @param {Address} address
 * @param {"pushState" | "replaceState"} how
 */
function move(address, how) {
  if (events && new URL(address.events, location.href).pathname === new URL(events, location.href).pathname) return;
  history[how](null, "", address.page);
  shownAt = location.pathname + location.search;
  composer?.form.setAttribute("action", address.send);
  events = address.events;
  cursor = "";
  reconnect();
}

const reconnect = follow({
  address() {
    if (!events) return null;
    const url = new URL(events, location.href);
    const from = document.getElementById("eve-earlier")?.dataset.from ?? "";
    for (const [name, value] of Object.entries({ cursor, from, ...wanted })) url.searchParams.set(name, value);
    return url;
  },
  frame: show,
  lost(refusal) {
    chat.classList.add("eve-down");
    if (!refusal) return;
    warn(refusal);
    alertEndsWithOutage = true;
  },
});

/**
 * @param {string} action
 * @param {FormData | URLSearchParams} body
 * @returns {Promise<Address | null>} null if it failed, which the page then says
 */
async function post(action, body) {
  warn();
  const response = await fetch(action, { method: "POST", body, headers, signal: AbortSignal.timeout(120_000) }).catch(() => null);
  const address = response?.ok ? await response.json().catch(() => null) : null;
  if (address) return address;
  const reason = response && !response.bodyUsed ? await reasonOf(response) : "";
  warn(reason || words.offline, response?.status === 409 ? 10_000 : undefined);
  alertEndsWithOutage = !response || response.status >= 500;
  return null;
}

function usersMessages() {
  return [...chat.querySelectorAll("#eve-messages > * > .eve-user")];
}

/** @type {WeakMap<Element, Set<Element>>} the messages that showed when each was typed */
const shownBefore = new WeakMap();

/** What was typed shows by itself only until the server's own rendering does. */
function dropTyped() {
  for (const bubble of [...typed.children]) {
    const earlier = shownBefore.get(bubble);
    const text = bubble.querySelector("p")?.textContent;
    const match = usersMessages().find((message) => !earlier?.has(message) && (message.querySelector(".eve-plain")?.textContent ?? "") === text);
    if (!match) continue;
    bubble.remove();
    for (const other of typed.children) shownBefore.get(other)?.add(match);
  }
}

/**
 * @param {Composer} from
 * @param {import("./composer.js").Draft} draft
 */
function send(from, draft) {
  const bubble = fromTemplate("eve-typed");
  bubble.querySelector("p")?.append(draft.text);
  shownBefore.set(bubble, new Set(usersMessages()));
  typed.append(bubble);
  scroller.scrollTop = 0; // the end, as the column is reversed

  const body = new FormData();
  body.set("key", draft.key);
  body.set("text", draft.text);
  for (const file of draft.files) body.append("file", file);
  const refusedBefore = refusals;
  sending = sending.then(async () => {
    // One that follows a message which came back must not overtake it.
    const address = refusals === refusedBefore ? await post(from.form.getAttribute("action") ?? "", body) : null;
    if (!address) {
      refusals++;
      bubble.remove();
      return from.giveBack(draft);
    }
    if (chat.querySelector(".eve-failure")) return location.assign(address.page);
    move(address, "pushState");
    // It may have been changed on its way, or wait on an instance that this stream is not from.
    setTimeout(() => bubble.remove(), 3_000);
  });
}

/** @type {WeakSet<Element>} */
const posting = new WeakSet();

chat.addEventListener("submit", async (event) => {
  const target = /** @type {HTMLFormElement} */ (event.target);
  if (target.closest(".eve-view")) return; // a tool's view may have forms of its own
  event.preventDefault();
  if (composer && target === composer.form) {
    if (chat.querySelector("[data-over]")) return;
    const suggested = event.submitter instanceof HTMLButtonElement ? event.submitter.value : "";
    if (suggested && typed.firstChild) return;
    const draft = suggested ? { key: newKey(), text: suggested, files: [] } : composer.take();
    if (draft) send(composer, draft);
    if (event.submitter) refocus(false);
    return;
  }
  const scope = target.closest(".eve-request") ?? target;
  if (posting.has(scope)) return;
  posting.add(scope);
  const fields = /** @type {[string, string][]} */ ([...new FormData(target, event.submitter)]);
  const address = await post(target.getAttribute("action") ?? "", new URLSearchParams(fields));
  posting.delete(scope);
  if (address && "leaves" in target.dataset) location.replace(address.page);
  const menu = address && target.closest(".eve-menu");
  menu?.removeAttribute("open");
  menu?.querySelector("summary")?.focus();
});

chat.addEventListener("click", (event) => {
  const target = event.target instanceof Element ? event.target.closest("[data-copy], [data-copy-code], [data-earlier]") : null;
  if (target instanceof HTMLButtonElement) {
    copy(target, words.copied ?? "").catch(() => warn(words.offline, 6_000));
  } else if (target instanceof HTMLElement) {
    event.preventDefault();
    wanted = { from: target.dataset.earlier ?? "", before: chat.querySelector("#eve-messages > * > *")?.id ?? "" };
    reconnect();
  }
});

// Back, after a first message, leads to the page that was there before the chat.
addEventListener("popstate", () => location.pathname + location.search !== shownAt && location.reload());
addEventListener("pageshow", (event) => event.persisted && reconnect());

chat.classList.add("eve-scripted");
localizeTimes();
