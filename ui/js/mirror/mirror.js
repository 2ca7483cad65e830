// createMirror keeps a copy of a store's state from the patches of Go's patch.Between.
//
//   const mirror = createMirror({ onChange: render, requestState: askGoForEverything });
//   source.onmessage = (e) => mirror.receive(JSON.parse(e.data));
//
// onChange(state, previous) gets each new state. What did not change keeps its identity, so
// === tells what to redraw. Patches may be lost, repeated or reordered: on a gap the mirror calls
// requestState once, and the other side answers with patch.Between(nil, snapshot).
// Revisions belong to one store, so make a new mirror for another.
export function createMirror({ onChange, requestState }) {
  let state;
  let requested = false;
  const early = new Map();

  function receive(patch) {
    const previous = state;
    if (patch.state) {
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
    if (state !== previous) onChange(state, previous);
    if (missing) requestState();
  }

  return {
    receive,
    get state() {
      return state;
    },
  };
}

// Each object is copied once for a patch, however many of its ops pass through it.
function apply(state, ops, fresh = new Set()) {
  const own = (value) => {
    if (fresh.has(value)) return value;
    const copy = Array.isArray(value) ? value.slice() : { ...value };
    fresh.add(copy);
    return copy;
  };
  // Unlike assignment, this treats "__proto__" as any other key.
  const put = (target, key, value) =>
    Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true })[key];

  const root = own(state);
  for (const [name, path, ...args] of ops) {
    const parent = path.slice(0, -1).reduce((at, step) => put(at, step, own(at[step])), root);
    const key = path.at(-1);
    const old = parent[key];
    if (name === "set") put(parent, key, args[0]);
    else if (name === "delete") delete parent[key];
    else if (name === "append") put(parent, key, old + args[0]);
    else if (name === "splice") put(parent, key, old.slice(0, args[0]).concat(args[2], old.slice(args[0] + args[1])));
    else if (name === "in") put(parent, key, apply(old, args[0], fresh));
    else throw new Error(`unknown patch op ${name}`);
  }
  return root;
}
