// createMirror keeps a copy of a store's state from the patches of Go's package patch.
//
//   const mirror = createMirror({ onChange: render, requestState: askGoForEverything });
//   source.onmessage = (e) => mirror.receive(JSON.parse(e.data));
//
// onChange(state, previous) gets each new state. What did not change keeps its identity, so
// === tells what to redraw. Patches may be lost, repeated or reordered: on a gap the mirror calls
// requestState once, and the other side answers with a whole state.
// Revisions belong to one store, so make a new mirror for another.

/** @import { Difference, Mirror, Op, Patch } from "../types/mirror.js" */

/**
 * @template {{readonly revision: number}} State
 * @param {{onChange(state: State, previous: State | undefined): void, requestState(): void}} options
 * @returns {Mirror<State>}
 */
export function createMirror({ onChange, requestState }) {
  /** @type {State | undefined} */
  let state;
  let requested = false;
  /** @type {Map<number, Difference>} */
  const early = new Map();

  /** @param {Patch<State>} patch */
  function receive(patch) {
    const previous = state;
    if ("state" in patch) {
      requested = false;
      if (!state || patch.to > state.revision) state = patch.state;
    } else {
      early.set(patch.from, patch);
    }
    for (let next; state && (next = early.get(state.revision)); ) {
      early.delete(next.from);
      state = { ...apply(state, next.ops), revision: next.to };
    }
    for (const [from, { to }] of early) if (state && to <= state.revision) early.delete(from);

    const missing = early.size > 0 && !requested;
    requested ||= missing;
    if (state && state !== previous) onChange(state, previous);
    if (missing) requestState();
  }

  return {
    receive,
    get state() {
      return state;
    },
  };
}

/**
 * Each object is copied once for a patch, however many of its ops pass through it.
 * @param {any} state
 * @param {readonly Op[]} ops
 * @param {Set<object>} fresh the copies so far
 */
function apply(state, ops, fresh = new Set()) {
  /** @param {object} value */
  const own = (value) => {
    if (fresh.has(value)) return value;
    const copy = Array.isArray(value) ? value.slice() : { ...value };
    fresh.add(copy);
    return copy;
  };

  const root = own(state);
  for (const op of ops) {
    const path = op[1];
    /** @type {any} */
    let parent = root;
    for (const step of path.slice(0, -1)) parent = put(parent, step, own(parent[step]));
    const key = path[path.length - 1];
    const old = parent[key];
    if (op[0] === "set") put(parent, key, op[2]);
    else if (op[0] === "delete") delete parent[key];
    else if (op[0] === "append") put(parent, key, old + op[2]);
    else if (op[0] === "splice") put(parent, key, old.slice(0, op[2]).concat(op[4], old.slice(op[2] + op[3])));
    else if (op[0] === "in") put(parent, key, apply(old, op[2], fresh));
    else throw new Error(`unknown patch op ${op[0]}`);
  }
  return /** @type {any} */ (root);
}

/**
 * Unlike assignment, this treats "__proto__" as any other key.
 * @param {object} target
 * @param {string | number} key
 * @param {unknown} value
 */
function put(target, key, value) {
  Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
  return value;
}
