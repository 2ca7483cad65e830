// Draws the frames of a trace, and passes on what the person does. A saved page holds this
// file inline, where it could not be imported, so it talks to its driver by events on the
// trace's element: it sends "eve-act" and "eve-resize", and gets "eve-frame" and "eve-lost".

/**
 * These are the types of traceframe.go and package viewer. A zero value is left out.
 *
 * @typedef {{ Text?: string, Tone?: string }} Phrase
 * @typedef {{ At?: number, Label: string }} Tick
 * @typedef {{ Label: string, Text?: string, Tone?: string, Block?: boolean, Code?: boolean }} Field
 * @typedef {{ Key?: string, Title?: string, Mark?: string, Status?: string, Tone?: string, Fields?: Field[] }} Detail
 * @typedef {{ Facts: Phrase[], Connection?: Phrase, Matches?: string, Failures?: number, Requests?: number }} Summary
 * @typedef {{ Name: string, Number?: number, Text?: string }} Action
 *
 * @typedef {object} Row
 * @property {string} Key
 * @property {number} [Index]
 * @property {number} [Depth]
 * @property {boolean} [Foldable]
 * @property {boolean} [Folded]
 * @property {boolean} [Selected]
 * @property {boolean} [Match]
 * @property {string} Kind
 * @property {string} Mark
 * @property {string} Status
 * @property {string} Tone
 * @property {string} [Name]
 * @property {Phrase[]} [Tags]
 * @property {Phrase} [Note]
 * @property {string} [Duration]
 * @property {string} [Tokens]
 * @property {string} [Cost]
 * @property {{ From?: number, To?: number, Shown?: boolean }} [Bar]
 *
 * @typedef {object} Frame
 * @property {Summary} Summary
 * @property {Tick[]} Ticks
 * @property {boolean} [Zoomed]
 * @property {string} [Search]
 * @property {string} [Filter]
 * @property {number} Len
 * @property {number} [Top]
 * @property {Row[]} Rows
 * @property {Detail} Detail
 * @property {boolean} [behind] is set by a driver that has more actions to go
 */

/**
 * @param {ParentNode} parent
 * @param {string} name of a class, without its prefix
 */
function part(parent, name) {
  return /** @type {HTMLElement} */ (parent.querySelector(`.eve-t-${name}`));
}

/**
 * Text that is the same is left alone, so that a person's selection of it lasts.
 * @param {HTMLElement} element
 * @param {Phrase} phrase
 */
function setPhrase(element, { Text = "", Tone } = {}) {
  if (element.textContent !== Text) element.textContent = Text;
  if (Tone) element.dataset.tone = Tone;
  else delete element.dataset.tone;
}

/**
 * Gives a parent one child for each item, and keeps those that it has.
 * @template Item
 * @param {Element} parent
 * @param {string} tag
 * @param {Item[]} items
 * @param {(child: HTMLElement, item: Item) => void} fill
 */
function setChildren(parent, tag, items, fill) {
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
  items.forEach((item, i) => {
    const child = parent.children[i] ?? parent.appendChild(document.createElement(tag));
    fill(/** @type {HTMLElement} */ (child), item);
  });
}

/**
 * @param {HTMLElement} element
 * @param {Row} row
 */
function drawRow(element, row) {
  const { From = 0, To = 0, Shown } = row.Bar ?? {};
  element.dataset.key = row.Key;
  element.dataset.kind = row.Kind;
  element.toggleAttribute("data-context", !row.Match);
  element.ariaRowIndex = String((row.Index ?? 0) + 1);
  element.ariaLevel = String((row.Depth ?? 0) + 1);
  element.ariaSelected = String(Boolean(row.Selected));
  element.ariaExpanded = row.Foldable ? String(!row.Folded) : null;
  element.style.cssText = `top: calc(${row.Index ?? 0} * var(--eve-row)); --depth: ${row.Depth ?? 0}; --from: ${From}; --to: ${To}`;
  setPhrase(part(element, "mark"), { Text: row.Mark, Tone: row.Tone });
  part(element, "mark").ariaLabel = row.Status;
  setPhrase(part(element, "name"), { Text: row.Name });
  setChildren(part(element, "tags"), "span", row.Tags ?? [], setPhrase);
  setPhrase(part(element, "note"), row.Note);
  setPhrase(part(element, "spend"), { Text: [row.Cost, row.Tokens].filter(Boolean).join(" · ") });
  setPhrase(part(element, "duration"), { Text: row.Duration });
  setPhrase(part(element, "bar"), { Tone: row.Tone });
  part(element, "bar").hidden = !Shown;
}

/**
 * @param {HTMLElement} element
 * @param {Field} field
 */
function drawField(element, field) {
  if (!element.firstChild) element.append(document.createElement("dt"), document.createElement("dd"));
  element.toggleAttribute("data-block", Boolean(field.Block));
  element.toggleAttribute("data-code", Boolean(field.Code));
  setChildren(element, "", [{ Text: field.Label }, field], setPhrase);
}

/**
 * @param {HTMLElement} element
 * @param {Tick} tick
 */
function drawTick(element, tick) {
  setPhrase(element, { Text: tick.Label });
  element.style.setProperty("--at", String(tick.At ?? 0));
}

class View {
  /** The rows that fit. */
  height = 0;
  /** The first row in sight, as the driver last heard or said. */
  top = 0;
  /** @type {Map<string, { element: HTMLElement, drawn: string }>} */
  rows = new Map();

  /**
   * @param {HTMLElement} root
   * @param {string} id is unique in the page
   */
  constructor(root, id) {
    this.root = root;
    this.id = id;
    this.tree = part(root, "tree");
    this.list = part(root, "rows");
    this.detail = part(root, "detail");
    this.search = /** @type {HTMLInputElement} */ (part(root, "search"));
    this.filter = /** @type {HTMLSelectElement} */ (part(root, "filter"));
    this.blankRow = part(/** @type {HTMLTemplateElement} */ (root.querySelector("template")).content, "row");
  }

  start() {
    const { root, tree, search, filter } = this;
    root.addEventListener("eve-frame", (event) => this.draw(/** @type {CustomEvent<Frame>} */ (event).detail));
    root.addEventListener("eve-lost", (event) => this.showLost(/** @type {CustomEvent<string>} */ (event).detail));
    root.addEventListener("keydown", (event) => this.onKey(event));
    root.addEventListener("click", (event) => this.onClick(event));
    tree.addEventListener("scroll", () => this.onScroll());
    search.addEventListener("input", () => this.act({ Name: "Search", Text: search.value }));
    filter.addEventListener("change", () => this.act({ Name: "SetFilter", Text: filter.value }));
    new ResizeObserver(() => this.onResize()).observe(tree);
    if (root.closest(".eve-trace-page")) tree.focus();
  }

  /** @param {Action} action */
  act(action) {
    this.root.dispatchEvent(new CustomEvent("eve-act", { detail: action }));
  }

  get rowHeight() {
    return parseFloat(getComputedStyle(this.tree).getPropertyValue("--eve-row"));
  }

  get scrolledTo() {
    return Math.max(Math.round(this.tree.scrollTop / this.rowHeight), 0);
  }

  onResize() {
    const height = Math.max(Math.floor(this.tree.clientHeight / this.rowHeight), 1);
    // With this, the last screen too begins with a whole row.
    this.list.style.marginBottom = `${this.tree.clientHeight % this.rowHeight}px`;
    if (height === this.height) return;
    this.height = height;
    this.root.dispatchEvent(new CustomEvent("eve-resize", { detail: height }));
  }

  onScroll() {
    if (this.scrolledTo === this.top) return;
    this.top = this.scrolledTo;
    this.act({ Name: "ScrollTo", Number: this.top });
  }

  /** @param {MouseEvent} event */
  onClick(event) {
    const target = /** @type {Element} */ (event.target);
    const button = target.closest("button");
    const key = /** @type {HTMLElement | null} */ (target.closest(".eve-t-row"))?.dataset.key;
    if (button?.dataset.action) {
      this.act({ Name: button.dataset.action, Number: Number(button.dataset.number ?? 1) });
    } else if (key) {
      const toggles = target.matches(".eve-t-fold") || event.detail === 2;
      this.act({ Name: toggles ? "Toggle" : "Select", Text: key });
    }
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const effect = this.keysAt(event)[event.key];
    if (!effect) return;
    event.preventDefault();
    if (typeof effect === "function") effect();
    else this.act(effect);
  }

  /**
   * A control keeps the keys that it needs itself.
   * @param {KeyboardEvent} event
   * @returns {Record<string, Action | (() => void)>}
   */
  keysAt({ target, shiftKey }) {
    const toTree = () => this.tree.focus();
    if (target === this.search) {
      return { Enter: { Name: "NextMatch", Number: shiftKey ? -1 : 1 }, ArrowDown: toTree, Escape: () => this.widen() };
    }
    if (target === this.filter) return {};
    const anywhere = {
      ...letters,
      "/": () => {
        this.search.focus();
        this.search.select();
      },
      s: () => this.nextFilter(1),
      S: () => this.nextFilter(-1),
      Escape: toTree,
    };
    if (target !== this.tree && target !== this.root) return anywhere;
    return {
      ...anywhere,
      ...arrows,
      PageUp: { Name: "Move", Number: -this.height },
      PageDown: { Name: "Move", Number: this.height },
      Enter: () => this.detail.focus(),
      Escape: () => this.widen(),
    };
  }

  /** @param {number} step */
  nextFilter(step) {
    const { filter } = this;
    filter.selectedIndex = (filter.selectedIndex + step + filter.length) % filter.length;
    this.act({ Name: "SetFilter", Text: filter.value });
  }

  /** Ends the search or, if there is none, the filter. */
  widen() {
    const [control, Name] = this.search.value ? [this.search, "Search"] : [this.filter, "SetFilter"];
    control.value = "";
    this.act({ Name });
    this.tree.focus();
  }

  /** @param {string} reason is the server's, if it gave one */
  showLost(reason) {
    setPhrase(part(this.root, "connection"), reason ? { Text: reason, Tone: "bad" } : { Text: this.root.dataset.lost, Tone: "urgent" });
  }

  /** @param {Frame} frame */
  draw(frame) {
    const isScrolling = this.scrolledTo !== this.top;
    const selectionMoved = this.detail.dataset.key !== frame.Detail.Key;
    this.drawControls(frame);
    this.drawRows(frame);
    this.drawDetail(frame.Detail, selectionMoved);
    if (isScrolling) return;
    if (!frame.behind) this.scrollAsFrame(frame, selectionMoved);
    // A list that has become shorter has scrolled by itself, which was not the person's doing.
    this.top = this.scrolledTo;
  }

  /**
   * @param {Frame} frame
   * @param {boolean} selectionMoved
   */
  scrollAsFrame({ Top = 0, Rows }, selectionMoved) {
    const edges = [Top, Top + this.height - 1];
    const mayBeClipped = selectionMoved && Rows.some((row) => row.Selected && edges.includes(row.Index ?? 0));
    if (Top !== this.scrolledTo || mayBeClipped) this.tree.scrollTop = Top * this.rowHeight;
  }

  /** @param {Frame} frame */
  drawControls({ Summary, Ticks, Zoomed, Search = "", Filter = "", behind }) {
    const { root } = this;
    setChildren(part(root, "facts"), "span", Summary.Facts, setPhrase);
    setPhrase(part(root, "connection"), Summary.Connection);
    setPhrase(part(root, "matches"), { Text: Summary.Matches });
    setChildren(part(root, "ticks"), "span", Ticks, drawTick);
    /** @type {Record<string, unknown>} */
    const stops = { NextFailure: Summary.Failures, NextRequest: Summary.Requests, NextMatch: Summary.Matches };
    for (const button of root.querySelectorAll("button")) {
      const { action = "" } = button.dataset;
      button.hidden = action in stops && !stops[action];
      if (action === "Zoom") button.ariaPressed = String(Boolean(Zoomed));
    }
    if (behind) return;
    if (document.activeElement !== this.search) this.search.value = Search;
    if (document.activeElement !== this.filter) this.filter.value = Filter;
  }

  /**
   * A span keeps its element, so that a click which a frame comes between still counts.
   * @param {Frame} frame
   */
  drawRows({ Rows, Len }) {
    const old = this.rows;
    const keys = new Set(Rows.map((row) => row.Key));
    for (const [key, { element }] of old) if (!keys.has(key)) element.remove();
    this.rows = new Map();
    let next = this.list.firstElementChild;
    for (const row of Rows) {
      const { element, drawn } = old.get(row.Key) ?? this.newRow(row.Key);
      const now = JSON.stringify(row);
      if (now !== drawn) drawRow(element, row);
      this.rows.set(row.Key, { element, drawn: now });
      if (element === next) next = next.nextElementSibling;
      else this.list.insertBefore(element, next);
    }
    this.list.style.height = `calc(${Len} * var(--eve-row))`;
    this.tree.ariaRowCount = String(Len);
    this.tree.setAttribute("aria-activedescendant", this.list.querySelector('[aria-selected="true"]')?.id ?? "");
  }

  /** @param {string} key */
  newRow(key) {
    const element = /** @type {HTMLElement} */ (this.blankRow.cloneNode(true));
    element.id = `${this.id}-${key}`;
    return { element, drawn: "" };
  }

  /**
   * @param {Detail} detail
   * @param {boolean} selectionMoved
   */
  drawDetail({ Key, Title, Mark, Status, Tone, Fields = [] }, selectionMoved) {
    const [heading, fields] = this.detail.children;
    setChildren(heading, "bdi", [{ Text: Mark, Tone }, { Text: Title }, { Text: Status, Tone }], setPhrase);
    setChildren(fields, "div", Fields, drawField);
    this.detail.dataset.key = Key;
    if (selectionMoved) this.detail.scrollTop = 0;
  }
}

/** @type {Record<string, Action>} */
const arrows = {
  ArrowUp: { Name: "Move", Number: -1 },
  ArrowDown: { Name: "Move", Number: 1 },
  ArrowLeft: { Name: "Fold" },
  ArrowRight: { Name: "Unfold" },
  Home: { Name: "First" },
  End: { Name: "Last" },
  " ": { Name: "ToggleSelected" },
};

/** @type {Record<string, Action>} */
const letters = {
  k: arrows.ArrowUp,
  j: arrows.ArrowDown,
  h: arrows.ArrowLeft,
  l: arrows.ArrowRight,
  g: arrows.Home,
  G: arrows.End,
  n: { Name: "NextMatch", Number: 1 },
  N: { Name: "NextMatch", Number: -1 },
  f: { Name: "NextFailure", Number: 1 },
  F: { Name: "NextFailure", Number: -1 },
  r: { Name: "NextRequest", Number: 1 },
  R: { Name: "NextRequest", Number: -1 },
  "-": { Name: "FoldAll" },
  "+": { Name: "UnfoldAll" },
  "=": { Name: "UnfoldAll" },
  z: { Name: "Zoom" },
};

document.querySelectorAll(".eve-trace").forEach((root, i) => new View(/** @type {HTMLElement} */ (root), `eve-trace-${i}`).start());

export {};
