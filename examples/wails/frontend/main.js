import { follow } from "/store.js";
import { agentList } from "./agents.js";
import { app, attempt, warn } from "./commands.js";
import { startComposer } from "./composer.js";
import { button, byId, element, setBadge, setText } from "./dom.js";
import { isTurnOpen, messageList } from "./messages.js";
import { coveredRequests } from "./requests.js";
import { stickToBottom } from "./scroll.js";

const drawMessages = messageList(byId("messages"), { answerable: true });
const drawAgents = agentList(byId("agents"));
const drawCoveredRequests = coveredRequests(byId("requests"));
const send = startComposer({ onSend: stickToBottom(byId("scroller"), byId("conversation")) });

function draw({ status, session, connection, error, messages, agents }, previous) {
  const disconnected = Boolean(session) && connection.state === "closed";
  setBadge(byId("connection"), connectionBadge(status, connection.state, disconnected));
  setText(byId("error"), error ?? connection.error);
  byId("reconnect").hidden = !(disconnected && connection.error);
  byId("stop").hidden = status !== "busy" && !isTurnOpen(messages);
  byId("welcome").hidden = messages.length > 0;
  drawMessages(messages);
  if (session !== previous?.session) drawCoveredRequests();
  if (agents !== previous?.agents) {
    byId("agents-panel").hidden = Object.keys(agents).length === 0;
    drawAgents(agents);
  }
}

function connectionBadge(status, state, disconnected) {
  if (disconnected) return ["disconnected", "bad"];
  if (state === "closed") return ["no session"];
  if (state === "live") return status === "resuming" ? ["catching up", "busy"] : [state, "good"];
  return [state, state === "reconnecting" ? "waiting" : "busy"];
}

function greet({ agent, suggestions = [], warning }) {
  setText(byId("agent-name"), agent);
  for (const { message, description } of suggestions) {
    byId("suggestions").append(button("", () => send(message), message, element("small", "", description)));
  }
  warn(warning);
}

byId("stop").onclick = () => attempt(app.Stop());
byId("reconnect").onclick = () => attempt(app.Reconnect());
byId("dismiss").onclick = () => warn("");
byId("new-chat").onclick = () => {
  attempt(app.NewChat());
  byId("draft").focus();
};
addEventListener("keydown", ({ key }) => key === "F5" && location.reload());
window.runtime.EventsOn("warning", warn);

app.Welcome().then(greet);
follow(draw).catch((error) => warn(`The window stopped updating. Press F5 to reload it. (${error})`));
