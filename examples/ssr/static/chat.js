// Posts the page's forms without leaving it. They all work without this too.
import { follow } from "./stream.js";

const { path, bookmark } = document.body.dataset;
const composer = document.getElementById("composer");
const alertLine = document.getElementById("alert");
const posting = new WeakSet();

// post returns the address of the chat.
async function post(action, body) {
  const response = await fetch(action, { method: "POST", body, headers: { "X-Requested-With": "fetch" } }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw new Error((await response.text()) || response.statusText);
  return response.headers.get("Location");
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  // The composer empties at once, which guards it against a double click. Other forms
  // wait, as does the first message, of which a second would start another chat.
  const draft = form === composer && path ? composer.elements.text : null;
  if (posting.has(form)) return;
  if (draft) form.reset();
  else posting.add(form);
  alertLine.textContent = "";
  try {
    const chat = await post(form.action, body);
    if (!path) location.assign(chat);
    document.querySelector("main").scrollTop = 0; // the end, as the column is reversed
  } catch (error) {
    alertLine.textContent = error.message;
    if (draft) draft.value = [body.get("text"), draft.value].filter(Boolean).join("\n");
  } finally {
    posting.delete(form);
  }
});

composer?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

document.documentElement.classList.add("scripted");
if (path) follow(path, bookmark, document.getElementById("connection"));
