import { app, attempt } from "./commands.js";
import { button, element, keyedList, setBadge, setText } from "./dom.js";

const titles = { approval: "Approval", question: "Question", "sign-in": "Sign in", budget: "Usage limit" };

export function interactionList(parent, answerable) {
  return keyedList(parent, (asked) => asked.interactionId, (asked) => interactionView(asked, answerable));
}

// interactionView shows an approval, question, sign-in or budget prompt. Only the root session
// takes answers, and it relays its children's requests, so a child's own copy has no controls.
export function interactionView({ interactionId, request, call }, answerable) {
  const { kind, title, prompt, signIn } = request;
  const badge = element("span", "badge");
  const reason = element("p", "note");
  const controls = element("fieldset", "controls");
  const node = element(
    "div",
    "interaction",
    element("div", "heading", element("strong", "", title ?? titles[kind] ?? "Request"), badge),
    element("p", "", signIn?.displayName ? `${signIn.displayName} needs you to sign in.` : prompt),
  );
  if (kind === "approval" && call?.input) node.append(element("pre", "", `${call.name} ${JSON.stringify(call.input)}`));
  if (answerable) controls.append(...linkControls(request), ...answerControls(interactionId, request));
  node.append(reason, controls);

  return {
    node,
    update(interaction) {
      const open = interaction.status === "open";
      node.classList.toggle("open", open);
      controls.hidden = !open || !answerable;
      controls.disabled = Boolean(interaction.answer);
      setBadge(badge, standing(interaction));
      setText(reason, interaction.reason);
    },
  };
}

function standing({ status, outcome, answer, request }) {
  if (status === "open") return answer ? ["answering", "busy"] : ["waiting for you", "waiting"];
  const chosen = request.options?.find(({ id }) => id === answer?.optionId);
  const said = request.kind === "question" && (chosen?.label ?? answer?.text);
  return outcome === "accepted" ? [said || outcome, "good"] : [outcome];
}

function linkControls({ link, signIn }) {
  const controls = [];
  if (signIn?.instructions) controls.push(element("p", "note", signIn.instructions));
  const url = link?.url ?? signIn?.url;
  const host = webHost(url);
  if (host) {
    const open = button("primary", () => attempt(app.OpenLink(url)), link?.label ?? "Open in browser");
    controls.push(open, element("span", "note", host));
  } else if (url) {
    controls.push(element("p", "note", "The link is not a web address, so it cannot be opened."));
  }
  if (signIn?.userCode) controls.push(element("span", "note", "Code ", element("code", "", signIn.userCode)));
  return controls;
}

function webHost(url) {
  try {
    const { protocol, host } = new URL(url);
    return protocol === "http:" || protocol === "https:" ? host : "";
  } catch {
    return "";
  }
}

function answerControls(interactionId, { kind, options = [], allowFreeform }) {
  const answer = (fields) => attempt(app.Answer({ interactionId, ...fields }));
  const controls = options.map(({ id, label, description, style }) => {
    const look = style === "primary" || style === "danger" ? style : "";
    const choice = button(look, () => answer({ optionId: id }), label);
    if (description) choice.append(element("small", "", description));
    return choice;
  });
  if (allowFreeform ?? (kind === "question" && options.length === 0)) {
    const input = Object.assign(element("input"), { placeholder: "Type an answer", ariaLabel: "Answer" });
    const form = element("form", "", input, element("button", "", "Answer"));
    form.onsubmit = (event) => {
      event.preventDefault();
      if (input.value.trim()) answer({ text: input.value });
    };
    controls.push(form);
  }
  return controls;
}
