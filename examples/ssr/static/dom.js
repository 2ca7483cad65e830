// Applies the updates of update.go. Elements are edited in place, so open
// <details>, focus, selections and half-typed answers stay as they are.

// The HTML that was last sent for each element, which the next edit may continue.
const sources = new WeakMap();

export function applyUpdate({ elements = [], lists = [] }) {
  const touched = new Map();
  const find = (id) => touched.get(id) ?? document.getElementById(id);

  for (const { id, keep, html } of elements) {
    const shown = find(id);
    const source = keep ? sources.get(shown).slice(0, keep) + html : html;
    const parsed = parse(source);
    if (shown) morph(shown, parsed);
    touched.set(id, shown ?? parsed);
    sources.set(shown ?? parsed, source);
  }
  for (const { id, keep = 0, children = [] } of lists) {
    arrange(find(id).querySelector("[data-slot]"), keep, children.map(find));
  }
}

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

// arrange moves no element that is already in order, as that would take its focus.
function arrange(slot, keep, children) {
  const wanted = new Set(children);
  for (const child of [...slot.children].slice(keep)) {
    if (!wanted.has(child)) child.remove();
  }
  let next = slot.children[keep] ?? null;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else slot.insertBefore(child, next);
  }
}

function morph(shown, wanted) {
  if (shown.nodeName !== wanted.nodeName || isSlot(shown) !== isSlot(wanted)) {
    shown.replaceWith(wanted);
  } else if (shown instanceof CharacterData) {
    if (wanted.data.startsWith(shown.data)) shown.appendData(wanted.data.slice(shown.length));
    else shown.data = wanted.data;
  } else if (!isSlot(shown)) {
    morphAttributes(shown, wanted);
    morphChildren(shown, wanted);
  }
}

function morphAttributes(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
}

// Children pair up by position, so a template gives its slot a fixed one.
function morphChildren(shown, wanted) {
  const old = [...shown.childNodes];
  const now = [...wanted.childNodes];
  now.forEach((child, i) => (i < old.length ? morph(old[i], child) : shown.append(child)));
  for (const extra of old.slice(now.length)) extra.remove();
}

function isSlot(node) {
  return node instanceof Element && node.hasAttribute("data-slot");
}
