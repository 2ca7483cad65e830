// Applies the edits of edit.go. Elements are changed in place, so open <details>,
// focus, selections and half-typed answers stay as they are.

/**
 * @typedef {object} Edit
 * @property {"shell" | "whole" | "insert" | "tail" | "remove"} op
 * @property {string} id
 * @property {string} [html]
 * @property {string} [after]
 * @property {number} [keep]
 */

/** @param {Edit} edit */
export function apply({ op, id, html = "", after, keep = 0 }) {
  const element = document.getElementById(id);
  if (!element) return;
  const parsed = parse(html);
  switch (op) {
    case "shell":
      return reshell(element, parsed);
    case "whole":
      return morphElement(element, parsed);
    case "insert":
      return insert(element, parsed, after);
    case "tail":
      return replaceTail(element, parsed, keep);
    case "remove":
      return element.remove();
  }
}

/** @param {string} html */
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** @param {ParentNode} element */
function slotOf(element) {
  return element.querySelector("[data-slot]");
}

/**
 * @param {Element} element
 * @param {DocumentFragment} parsed
 */
function morphElement(element, parsed) {
  if (parsed.firstElementChild) morph(element, parsed.firstElementChild, false);
}

/**
 * @param {Element} element
 * @param {DocumentFragment} parsed
 */
function reshell(element, parsed) {
  const slot = slotOf(element);
  const id = element.id;
  if (parsed.firstElementChild) morph(element, parsed.firstElementChild, true);
  const now = slotOf(document.getElementById(id) ?? element);
  if (slot && now && now !== slot) now.replaceWith(slot); // the template has moved it
}

/**
 * @param {Element} parent
 * @param {DocumentFragment} parsed
 * @param {string} [after]
 */
function insert(parent, parsed, after) {
  if (after) document.getElementById(after)?.after(parsed);
  else slotOf(parent)?.prepend(parsed);
}

/**
 * @param {Element} parent
 * @param {DocumentFragment} parsed
 * @param {number} keep
 */
function replaceTail(parent, parsed, keep) {
  // Counting from the end keeps this independent of the length of the text.
  let first = null;
  for (let count = parent.childElementCount; count > keep; count--) {
    first = first ? first.previousSibling : parent.lastChild;
  }
  morphChildren(parent, first, parsed, false);
}

/**
 * @param {Node} shown
 * @param {Node} wanted
 * @param {boolean} keepsSlots
 */
function morph(shown, wanted, keepsSlots) {
  if (shown.nodeName !== wanted.nodeName) {
    shown.parentNode?.replaceChild(wanted, shown);
  } else if (shown instanceof CharacterData && wanted instanceof CharacterData) {
    if (wanted.data.startsWith(shown.data)) shown.appendData(wanted.data.slice(shown.length));
    else shown.data = wanted.data;
  } else if (shown instanceof Element && wanted instanceof Element && !(keepsSlots && isSlot(shown))) {
    morphAttributes(shown, wanted);
    morphChildren(shown, shown.firstChild, wanted, keepsSlots);
  }
}

/**
 * @param {Element} shown
 * @param {Element} wanted
 */
function morphAttributes(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    if (name !== "open" && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
}

/**
 * Children with an id, and slots, keep their own elements. The others pair up in order.
 * @param {Element} parent
 * @param {ChildNode | null} first the first child that may change
 * @param {Node} wanted
 * @param {boolean} keepsSlots
 */
function morphChildren(parent, first, wanted, keepsSlots) {
  const children = [...wanted.childNodes];
  const wantedKeys = new Set(children.map(keyOf));
  /** @type {Map<string, ChildNode>} */
  const keyed = new Map();
  /** @type {ChildNode[]} */
  const old = [];
  for (let child = first; child; child = child.nextSibling) old.push(child);
  const kept = old.filter((child) => {
    const key = keyOf(child);
    if (key && !wantedKeys.has(key)) child.remove();
    else if (key) keyed.set(key, child);
    return child.parentNode;
  });

  /** @type {ChildNode | null} */
  let next = kept[0] ?? null;
  for (const child of children) {
    const key = keyOf(child);
    /** @type {ChildNode | null | undefined} */
    const match = key ? keyed.get(key) : next && !keyOf(next) ? next : null;
    if (!match) {
      parent.insertBefore(child, next);
      continue;
    }
    // Moving an element would take its focus, so what is in its way goes instead.
    while (key && next && !keyOf(next)) next = drop(next);
    if (match === next) next = match.nextSibling;
    else parent.insertBefore(match, next);
    morph(match, child, keepsSlots);
  }
  while (next) next = drop(next);
}

/**
 * @param {ChildNode} node
 * @returns {ChildNode | null} the one after it
 */
function drop(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

/** @param {Node} node */
function keyOf(node) {
  if (!(node instanceof Element)) return "";
  return isSlot(node) ? "slot" : (node.getAttribute("id") ?? "");
}

/** @param {Element} element */
function isSlot(element) {
  return element.hasAttribute("data-slot");
}
