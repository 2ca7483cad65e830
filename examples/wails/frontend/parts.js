import { element, setBadge, setText } from "./dom.js";
import { interactionList, interactionView } from "./interaction.js";

const callBadges = {
  streaming: ["preparing", "busy"],
  requested: ["requested", "busy"],
  running: ["running", "busy"],
  approval: ["needs approval", "waiting"],
  blocked: ["waiting", "waiting"],
  completed: ["done", "good"],
  failed: ["failed", "bad"],
  rejected: ["rejected", "bad"],
};

const views = { text: textView, reasoning: reasoningView, tool: toolView, file: fileView, interaction: interactionView };

export const partKey = (part, index) => `${part.type}:${part.callId ?? part.interactionId ?? part.id ?? index}`;

export const partView = (part, answerable) => views[part.type](part, answerable);

// Hidden calls and the model's management of its own tasks are not for people.
export const showsActivity = (call) => !call.hidden && call.kind !== "control";

export const formatValue = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

function textView() {
  const node = element("p", "text");
  return {
    node,
    update({ text, state }) {
      setText(node, text);
      node.classList.toggle("streaming", state === "streaming");
    },
  };
}

function reasoningView({ state }) {
  const summary = element("summary");
  const body = textView();
  const node = element("details", "reasoning", summary, body.node);
  node.open = state === "streaming";
  return {
    node,
    update(part) {
      setText(summary, part.state === "streaming" ? "Thinking…" : "Reasoning");
      body.update(part);
    },
  };
}

function fileView() {
  const node = element("p", "file");
  return { node, update: ({ filename, mediaType }) => setText(node, filename ?? mediaType) };
}

function toolView(_, answerable) {
  const kind = element("span", "kind");
  const label = element("span", "label");
  const badge = element("span", "badge");
  const input = element("pre", "input");
  const output = element("pre", "output");
  const error = element("p", "failure");
  const call = element("details", "call", element("summary", "", kind, label, badge), input, output);
  const asked = element("div");
  const drawAsked = interactionList(asked, answerable);
  const node = element("div", "tool", call, error, asked);
  return {
    node,
    update(part) {
      node.hidden = !showsActivity(part) && !part.interaction;
      node.classList.toggle("nested", Boolean(part.parentCallId));
      setText(kind, part.kind);
      setText(label, part.label);
      setBadge(badge, callBadges[part.state] ?? [part.state]);
      setText(input, part.inputText ?? formatValue(part.input));
      setText(output, formatValue(part.output));
      setText(error, part.error?.message);
      drawAsked(part.interaction ? [part.interaction] : []);
    },
  };
}
