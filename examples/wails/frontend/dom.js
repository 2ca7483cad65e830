// A view is { node, update(value) }. Views change their nodes in place, so open <details>,
// half-typed input, focus and selection survive. Strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function button(className, onClick, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick: onClick });
}

// setText hides a node without text, and adds only the suffix to text that grew.
export function setText(node, text = "") {
  const shown = node.firstChild ?? node.appendChild(new Text());
  if (!text.startsWith(shown.data)) shown.data = text;
  else if (text.length > shown.length) shown.appendData(text.slice(shown.length));
  node.hidden = text === "";
}

export function setBadge(node, [text, tone] = []) {
  setText(node, text);
  node.dataset.tone = tone ?? "";
}

// keyedList returns a function that keeps one view in parent for each item. The mirror keeps
// the identity of what did not change, so such items cost one comparison.
export function keyedList(parent, keyOf, createView) {
  let rows = new Map();
  let drawn;
  return (items) => {
    if (items === drawn) return;
    drawn = items;
    const old = rows;
    rows = new Map();
    items.forEach((item, index) => {
      const key = keyOf(item, index);
      const row = old.get(key) ?? { view: createView(item) };
      old.delete(key);
      rows.set(key, row);
      if (row.item !== item) row.view.update((row.item = item));
    });
    for (const { view } of old.values()) view.node.remove();
    let next = parent.firstChild;
    for (const { view } of rows.values()) {
      if (view.node === next) next = next.nextSibling;
      else parent.insertBefore(view.node, next);
    }
  };
}
