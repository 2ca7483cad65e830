// Runs mirror.js on the cases that the Go test writes to standard input.
import assert from "node:assert/strict";
import { stdin } from "node:process";
import { json } from "node:stream/consumers";
import { createMirror } from "../mirror/mirror.js";

const cases = await json(stdin);
assert.ok(cases.length > 50);

function freeze(value) {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) Object.values(Object.freeze(value)).forEach(freeze);
}

// Frozen states make any change to an earlier one throw.
function start() {
  const seen = { requests: 0, revisions: [] };
  const onChange = (state) => (freeze(state), seen.revisions.push(state.revision));
  return { seen, mirror: createMirror({ onChange, requestState: () => seen.requests++ }) };
}

for (const steps of cases.filter(({ length }) => length >= 4)) {
  const last = steps.at(-1).State;
  const whole = (state) => ({ to: state.revision, state });

  const inOrder = start();
  for (const { Patch, State } of steps) {
    const before = inOrder.mirror.state;
    inOrder.mirror.receive(Patch);
    inOrder.mirror.receive(Patch);
    assert.deepEqual(inOrder.mirror.state, State);
    if (Patch.ops?.every(([, path]) => path[0] !== "messages")) assert.equal(inOrder.mirror.state.messages, before.messages);
  }
  assert.equal(inOrder.seen.requests, 0);

  // A whole state further on would close the gap by itself.
  if (steps.slice(1).some(({ Patch }) => Patch.state)) continue;

  const lossy = start();
  for (const { Patch } of steps.toSpliced(1, 1)) lossy.mirror.receive(Patch);
  assert.deepEqual([lossy.mirror.state, lossy.seen.requests], [steps[0].State, 1]);
  lossy.mirror.receive(whole(steps[2].State));
  assert.deepEqual([lossy.mirror.state, lossy.seen.requests], [last, 1]);

  const reordered = start();
  for (const { Patch } of steps.toReversed()) reordered.mirror.receive(Patch);
  reordered.mirror.receive(whole(steps[1].State));
  assert.deepEqual([reordered.mirror.state, reordered.seen], [last, { requests: 1, revisions: [last.revision] }]);
}

const { mirror } = start();
mirror.receive({ to: 1, state: { revision: 1, agents: {} } });
mirror.receive({ from: 1, to: 2, ops: [["set", ["agents", "__proto__"], { name: "a" }], ["append", ["agents", "__proto__", "name"], "b"]] });
assert.equal(JSON.stringify(mirror.state.agents), '{"__proto__":{"name":"ab"}}');
