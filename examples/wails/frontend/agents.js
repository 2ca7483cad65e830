import { element, keyedList, setBadge, setText } from "./dom.js";
import { isTurnOpen, messageList } from "./messages.js";
import { showsActivity } from "./parts.js";

const previewLength = 64;

// agentList returns a function that draws a session's children, and theirs, in parent.
export function agentList(parent) {
  const draw = keyedList(parent, (agent) => agent.sessionId, agentView);
  return (agents) => draw(Object.values(agents));
}

function agentView({ name }) {
  const badge = element("span", "badge");
  const preview = element("span", "preview");
  const transcript = element("div", "transcript");
  const summary = element("summary", "", element("span", "label", name), badge, preview);
  const details = element("details", "agent", summary, transcript);
  const children = element("ul");
  const drawMessages = messageList(transcript, { answerable: false });
  const drawChildren = agentList(children);

  // A closed transcript is not drawn, so a wide tree costs one line for each agent.
  let messages = [];
  const drawIfOpen = () => details.open && drawMessages(messages);
  details.ontoggle = drawIfOpen;

  return {
    node: element("li", "", details, children),
    update({ observation }) {
      messages = observation.conversation?.messages ?? [];
      const parts = messages.findLast(({ role }) => role === "assistant")?.parts ?? [];
      setBadge(badge, standing(observation, isTurnOpen(messages), parts));
      setText(preview, latestActivity(parts));
      drawIfOpen();
      drawChildren(observation.conversation?.agents ?? {});
    },
  };
}

function standing({ status, reason, conversation }, working, parts) {
  if (status === "unavailable") return [reason ?? status, "bad"];
  if (status === "interrupted" || status === "not-followed") return [reason ?? status];
  if (!conversation?.messages.length) return ["starting", "busy"];
  if (parts.some((part) => (part.interaction ?? part).status === "open")) return ["waiting", "waiting"];
  return working ? ["working", "busy"] : ["idle"];
}

function latestActivity(parts) {
  const part = parts.findLast((p) => (p.type === "tool" ? showsActivity(p) : p.text));
  const text = part?.type === "tool" ? `→ ${part.label}` : (part?.text ?? "");
  const overflows = part?.state === "streaming" && text.length > previewLength;
  return overflows ? `…${text.slice(-previewLength)}` : text.slice(0, 3 * previewLength);
}
