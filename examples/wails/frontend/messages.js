import { element, keyedList, setText } from "./dom.js";
import { formatValue, partKey, partView } from "./parts.js";

// messageList returns a function that draws a session's messages in parent.
export function messageList(parent, { answerable }) {
  return keyedList(parent, (message) => message.id, (message) => messageView(message, answerable));
}

// isTurnOpen is true also while the turn only waits for a person, when the store is idle.
export function isTurnOpen(messages) {
  return messages.findLast(({ role }) => role === "assistant")?.metadata.status === "streaming";
}

function messageView({ role }, answerable) {
  const parts = element("div", "parts");
  const result = element("pre");
  const failure = element("p", "failure");
  const drawParts = keyedList(parts, partKey, (part) => partView(part, answerable));
  const node = element("article", `message ${role}`, parts, result, failure);
  return {
    node,
    update(message) {
      const { status } = message.metadata;
      node.dataset.status = status;
      drawParts(message.parts);
      setText(result, formatValue(message.metadata.result));
      setText(failure, { failed: "Not delivered", unconfirmed: "Not confirmed" }[status] ?? "");
    },
  };
}
