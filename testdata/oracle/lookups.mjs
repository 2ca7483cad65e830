// Asks eve's selectors that take an id or a filter, once for each row of a view.
// fixture.Lookups asks the same in Go.

import { agentCallActivity, transcriptOf } from "eve/client";
import * as s from "eve/events";

export function lookups(state, events) {
  const v = state.view;
  const open = (about) => s.openInteractions(v, { about });
  const o = {
    nextPrompt: s.nextPrompt(v) ?? null,
    lastTwo: transcriptOf(events, { maxMessages: 2 }),
    results: s.parts(v, { kind: "result" }),
    approvals: s.openInteractions(v, { kind: "approval" }),
    agents: s.calls(v, { kind: "agent" }),
    weather: s.calls(v, { name: "weather" }),
  };
  for (const status of ["working", "idle", "ended"]) o[status] = s.tasks(v, { status });
  for (const { turnId } of s.turns(v)) {
    const only = { turnId };
    o[`turn ${turnId}`] = [
      s.turn(v, turnId), s.waiting(v, turnId), s.activity(v, only), s.reply(v, turnId), s.failure(v, turnId), open(only),
      s.runs(v, only), s.parts(v, only), s.calls(v, only), s.deliveries(v, only),
    ];
  }
  for (const { runId } of s.runs(v)) o[`run ${runId}`] = [s.parts(v, { runId }), s.calls(v, { runId }), s.contentPreviews(v, { runId })];
  for (const { taskId } of s.tasks(v)) o[`task ${taskId}`] = [s.task(v, taskId), s.calls(v, { taskId }), open({ taskId })];
  for (const call of s.calls(v)) {
    const { callId } = call;
    o[`call ${callId}`] = [
      s.call(v, callId), s.callState(v, callId), s.callOutputSource(v, callId), s.callPreview(v, callId),
      s.callLabel(call), s.showsActivity(call), open({ callId }), agentCallActivity(state, callId),
    ];
  }
  for (const part of state.messages.flatMap((message) => message.parts))
    if (part.type === "tool" && part.state === "streaming") o[`input ${part.callId}`] = s.callPreview(v, part.callId);
  for (const { interactionId, outcome } of s.interactions(v))
    o[`interaction ${interactionId}`] = [s.interaction(v, interactionId), s.signInEnding(outcome)];
  for (const { deliveryId } of s.deliveries(v)) o[`delivery ${deliveryId}`] = s.delivery(v, deliveryId);
  for (const { partId } of s.parts(v)) o[`part ${partId}`] = s.part(v, partId);
  return o;
}
