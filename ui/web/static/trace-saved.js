// Drives trace.js from the entries that tracefile.go packed into the page. Every word, bar
// and field in them is final. What is left is to say which of them are rows, and which is
// selected, by the rules of package viewer.

/**
 * @typedef {import("./trace.js").Action} Action
 * @typedef {import("./trace.js").Frame} Frame
 *
 * @typedef {object} Index
 * @property {import("./trace.js").Summary} Summary
 * @property {import("./trace.js").Tick[]} Ticks
 * @property {{ One: string, Other: string }} Matches
 * @property {string} MatchOf
 * @property {string} NoMatch
 * @property {number[]} Chunks
 * @property {number[]} Sizes says of each entry how many are below it. They follow it directly.
 * @property {string[]} States
 * @property {number[]} [Folded]
 * @property {number[]} [Requests]
 * @property {number} [Selected]
 */

/**
 * A part of the file, whose chunks are unpacked when they are first needed.
 * @template Chunk
 */
class Part {
  /** @type {Promise<Chunk>[]} */
  unpacked = [];

  /** @param {string} name */
  constructor(name) {
    this.elements = document.querySelectorAll(`script[data-part="${name}"]`);
  }

  /** @param {number} n */
  chunk(n) {
    return (this.unpacked[n] ??= unpack(this.elements[n].textContent ?? ""));
  }
}

/** @param {string} base64 */
function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * Returns the place of the last item that is at most value, or -1.
 * @param {number[]} sorted
 * @param {number} value
 */
function floorIndex(sorted, value) {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/**
 * Go lowers each character alone, and to one character.
 * @param {string} text
 */
function lower(text) {
  return Array.from(text, (character) => [...character.toLowerCase()][0]).join("");
}

/** Spans are known by the indexes of their entries. Every list of them is in order. */
class Model {
  height = 1;
  top = 0;
  search = "";
  filter = "";
  /** @type {number[]} */
  rows = [];
  /** @type {number[]} */
  matches = [];
  /**
   * Under a search or filter: the spans that match or have a match below, and their own folds.
   * @type {{ shown: Uint8Array, folded: Set<number> } | undefined}
   */
  narrowed;

  /** @type {Part<{ Row: import("./trace.js").Row, FoldedTags?: import("./trace.js").Phrase[] }[]>} */
  savedRows = new Part("rows");
  /** @type {Part<import("./trace.js").Field[][]>} */
  fields = new Part("fields");
  /** @type {Part<string[]>} */
  texts = new Part("texts");

  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    this.sizes = index.Sizes;
    this.selected = index.Selected ?? 0;
    this.plainFolded = new Set(index.Folded);
    this.failures = [...index.States.keys()].filter((span) => index.States[span] === "failed");
    this.parents = new Int32Array(this.sizes.length).fill(-1);
    for (let parent = 0; parent < this.sizes.length; parent++) {
      for (let child = parent + 1; child <= parent + this.sizes[parent]; child += this.sizes[child] + 1) this.parents[child] = parent;
    }
    this.layOut();
  }

  get folded() {
    return this.narrowed?.folded ?? this.plainFolded;
  }

  /** @param {number} span */
  isShown(span) {
    return !this.narrowed || span === 0 || this.narrowed.shown[span] === 1;
  }

  /** @param {number} span */
  isFoldable(span) {
    for (let child = span + 1; child <= span + this.sizes[span]; child += this.sizes[child] + 1) {
      if (this.isShown(child)) return true;
    }
    return false;
  }

  /** The first row in sight stays the first. */
  layOut() {
    const first = this.rows[this.top] ?? 0;
    const { folded } = this;
    this.rows = [];
    for (let span = 0; span < this.sizes.length; span++) {
      const isShown = this.isShown(span);
      if (isShown) this.rows.push(span);
      if (!isShown || folded.has(span)) span += this.sizes[span];
    }
    this.scrollTo(this.rowOf(first));
  }

  /**
   * Returns the index of a span's row or, if it has none, that of the nearest above it.
   * @param {number} span
   * @returns {number}
   */
  rowOf(span) {
    const i = floorIndex(this.rows, span);
    return this.rows[i] === span ? i : this.rowOf(this.parents[span]);
  }

  /** The selected span may have no row. This one has. */
  get current() {
    return this.rows[this.rowOf(this.selected)];
  }

  /** @param {number} i */
  scrollTo(i) {
    this.top = Math.max(Math.min(i, this.rows.length - this.height), 0);
  }

  /** @param {number} margin is how many rows to leave beyond a selection that was out of sight */
  scrollToSelection(margin = Math.floor(this.height / 3)) {
    const i = this.rowOf(this.selected);
    if (i < this.top) this.scrollTo(i - margin);
    else if (i >= this.top + this.height) this.scrollTo(i + margin + 1 - this.height);
  }

  /** @param {number} height */
  setHeight(height) {
    const i = this.rowOf(this.selected);
    const isFirst = this.height === 1;
    const wasInSight = this.top <= i && i < this.top + this.height;
    this.height = height;
    this.scrollTo(this.top);
    if (isFirst) this.scrollToSelection();
    else if (wasInSight) this.scrollToSelection(0);
  }

  /**
   * @param {number} span
   * @param {number} [margin]
   */
  select(span, margin) {
    this.selected = span;
    const folds = this.folded.size;
    for (let above = this.parents[span]; above >= 0; above = this.parents[above]) this.folded.delete(above);
    if (this.folded.size !== folds) this.layOut();
    this.scrollToSelection(margin);
  }

  /** @param {number} by */
  move(by) {
    this.select(this.rows[Math.max(Math.min(this.rowOf(this.selected) + by, this.rows.length - 1), 0)], 0);
  }

  /** @param {number} span */
  toggle(span) {
    this.select(span);
    if (!this.isFoldable(span)) return;
    if (!this.folded.delete(span)) this.folded.add(span);
    this.layOut();
  }

  fold() {
    const span = this.current;
    if (this.isFoldable(span) && !this.folded.has(span)) this.toggle(span);
    else this.select(Math.max(this.parents[span], 0), 0);
  }

  unfold() {
    const span = this.current;
    if (this.folded.has(span)) this.toggle(span);
    else if (this.isFoldable(span)) this.move(1);
  }

  foldAll() {
    this.search = this.filter = "";
    this.narrowed = undefined;
    this.matches = [];
    this.plainFolded = new Set([...this.sizes.keys()].filter((span) => span > 0 && this.sizes[span] > 0));
    this.layOut();
    this.scrollToSelection();
  }

  unfoldAll() {
    this.plainFolded.clear();
    this.folded.clear();
    this.layOut();
    this.scrollToSelection();
  }

  /**
   * @param {number[]} all
   * @param {number} step
   */
  next(all, step) {
    const stops = all.filter((span) => this.isShown(span));
    const i = step < 0 ? floorIndex(stops, this.current - 1) : floorIndex(stops, this.current) + 1;
    const stop = stops.at(i % stops.length);
    if (stop !== undefined) this.select(stop);
  }

  /**
   * @param {string} search
   * @param {string} filter
   */
  async narrow(search, filter) {
    if (search === this.search && filter === this.filter) return;
    this.search = search;
    this.filter = filter;
    const query = lower(search.trim());
    const narrows = Boolean(query || filter);
    this.matches = narrows ? await this.find(query) : [];
    this.narrowed = narrows ? { shown: this.withThoseAbove(this.matches), folded: new Set() } : undefined;
    this.top = 0;
    this.layOut();
    if (!narrows) this.select(this.selected);
    else if (this.matches.length > 0) this.select(this.matches[0]);
  }

  /** @param {string} query */
  async find(query) {
    const { Chunks, States } = this.index;
    const passing = [...States.keys()].filter((span) => !this.filter || States[span] === this.filter);
    if (!query) return passing;
    const texts = (await Promise.all(Chunks.map((_, n) => this.texts.chunk(n)))).flat();
    const inJSON = query.replace(/["\\]/g, "\\$&");
    return passing.filter((span) => texts[span].includes(query) || (inJSON !== query && texts[span].includes(inJSON)));
  }

  /** @param {number[]} spans */
  withThoseAbove(spans) {
    const marked = new Uint8Array(this.sizes.length);
    for (const span of spans) {
      for (let at = span; at >= 0 && !marked[at]; at = this.parents[at]) marked[at] = 1;
    }
    return marked;
  }

  /** @param {Action} action */
  async apply({ Name, Number: number = 0, Text = "" }) {
    switch (Name) {
      case "Select": return this.select(Number(Text));
      case "Toggle": return this.toggle(Number(Text));
      case "ToggleSelected": return this.toggle(this.current);
      case "Move": return this.move(number);
      case "First": return this.move(-Infinity);
      case "Last": return this.move(Infinity);
      case "Fold": return this.fold();
      case "Unfold": return this.unfold();
      case "FoldAll": return this.foldAll();
      case "UnfoldAll": return this.unfoldAll();
      case "NextFailure": return this.next(this.failures, number);
      case "NextRequest": return this.next(this.index.Requests ?? [], number);
      case "NextMatch": return this.next(this.matches, number);
      case "Search": return await this.narrow(Text, this.filter);
      case "SetFilter": return await this.narrow(this.search, Text);
      case "ScrollTo": return this.scrollTo(number);
      case "SetHeight": return this.setHeight(number);
    }
  }

  /**
   * @template Item
   * @param {Part<Item[]>} part
   * @param {number} span
   */
  async itemOf(part, span) {
    const n = floorIndex(this.index.Chunks, span);
    return (await part.chunk(n))[span - this.index.Chunks[n]];
  }

  /**
   * Returns the number of a match, from 1, or 0 for a span that is none.
   * @param {number} span
   */
  matchNumber(span) {
    const i = floorIndex(this.matches, span);
    return this.matches[i] === span ? i + 1 : 0;
  }

  /** @param {number} span */
  async row(span) {
    const { Row, FoldedTags = [] } = await this.itemOf(this.savedRows, span);
    const Folded = this.folded.has(span);
    return {
      ...Row,
      Key: String(span),
      Index: this.rowOf(span),
      Foldable: this.isFoldable(span),
      Folded,
      Selected: span === this.current,
      Match: !this.narrowed || this.matchNumber(span) > 0,
      Tags: (Row.Tags ?? []).concat(Folded ? FoldedTags : []),
    };
  }

  matchesText() {
    const { Matches, MatchOf, NoMatch } = this.index;
    const count = this.matches.length;
    const number = this.matchNumber(this.current);
    if (count === 0) return NoMatch;
    const plural = count === 1 ? Matches.One : Matches.Other;
    return (number ? MatchOf : plural).replace("{number}", String(number)).replace("{count}", String(count));
  }

  /** @returns {Promise<Frame>} */
  async frame() {
    const from = Math.max(this.top - Math.floor(this.height / 2), 0);
    const [{ Key, Name, Mark, Status, Tone }, Fields, Rows] = await Promise.all([
      this.row(this.current),
      this.itemOf(this.fields, this.current),
      Promise.all(this.rows.slice(from, from + 2 * this.height).map((span) => this.row(span))),
    ]);
    return {
      Summary: {
        ...this.index.Summary,
        Matches: this.narrowed && this.matchesText(),
        Failures: Number(this.failures.some((span) => this.isShown(span))),
        Requests: Number(this.index.Requests?.some((span) => this.isShown(span))),
      },
      Ticks: this.index.Ticks,
      Search: this.search,
      Filter: this.filter,
      Len: this.rows.length,
      Top: this.top,
      Rows,
      Detail: { Key, Title: Name, Mark, Status, Tone, Fields },
    };
  }
}

const root = /** @type {HTMLElement} */ (document.querySelector(".eve-trace"));
const opened = /** @type {Part<Index>} */ (new Part("index")).chunk(0).then((index) => new Model(index));
/** @type {Action[]} */
const actions = [];
let isRunning = false;

/**
 * Actions run one at a time, since one may have to wait for a chunk.
 * @param {Action} action
 */
async function run(action) {
  if (action.Name === "Search" && actions.at(-1)?.Name === "Search") actions.pop();
  actions.push(action);
  if (isRunning) return;
  isRunning = true;
  const model = await opened;
  while (actions.length > 0) {
    for (const next of actions.splice(0)) await model.apply(next);
    const frame = await model.frame();
    root.dispatchEvent(new CustomEvent("eve-frame", { detail: { ...frame, behind: actions.length > 0 } }));
  }
  isRunning = false;
}

root.addEventListener("eve-act", (event) => run(/** @type {CustomEvent<Action>} */ (event).detail));
root.addEventListener("eve-resize", (event) => run({ Name: "SetHeight", Number: /** @type {CustomEvent<number>} */ (event).detail }));

export {};
