import { app, attempt } from "./commands.js";
import { byId } from "./dom.js";

// startComposer wires up the message box, and returns its way of sending a text.
export function startComposer({ onSend }) {
  const form = byId("composer");
  const draft = byId("draft");

  function fit() {
    draft.style.height = "auto";
    draft.style.height = `${draft.scrollHeight}px`;
  }
  function setDraft(text) {
    draft.value = text;
    fit();
  }
  async function send(text) {
    onSend();
    draft.focus();
    // A message that was not accepted comes back, unless the person has begun another.
    if (!(await attempt(app.Send(text))) && draft.value === "") setDraft(text);
  }

  draft.oninput = fit;
  draft.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const text = draft.value.trim();
    if (text === "") return;
    setDraft("");
    send(text);
  };
  return send;
}
