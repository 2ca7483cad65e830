// A chat on eve's React hook and Streamdown, as cheap as those allow. Like the web chat it
// shows the newest 40 messages and keeps to the end. It draws no finished message twice.
import { Client } from "eve/client";
import { useEveAgent } from "eve/react";
import { createElement, memo } from "react";
import { createRoot } from "react-dom/client";
import { Streamdown } from "streamdown";

const { events, session } = await new Client({ baseUrl: location.origin }).sessions.attach("root").snapshot();

/** @param {{text: string, streaming: boolean}} props */
function Text({ text, streaming }) {
  return createElement(Streamdown, { isAnimating: streaming }, text);
}

const KeptText = memo(Text);

function Chat() {
  const { messages } = useEveAgent({ initialEvents: events, initialSession: session, resume: true });
  const articles = messages.slice(-40).map(({ id, parts }) =>
    createElement("article", { key: id }, parts.map((part, key) =>
      part.type === "text" ? createElement(KeptText, { key, text: part.text, streaming: part.state === "streaming" }) : null)));
  const style = { height: "100vh", overflow: "auto", display: "flex", flexDirection: /** @type {const} */ ("column-reverse") };
  return createElement("main", { style }, createElement("div", null, articles));
}

createRoot(document.body.appendChild(document.createElement("div"))).render(createElement(Chat));
