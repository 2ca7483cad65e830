// The box in which a person writes: Enter, attachments, and the draft.

/**
 * @typedef {object} Draft
 * @property {string} key
 * @property {string} text
 * @property {File[]} files
 */

export class Composer {
  /** @type {File[]} */
  #files = [];
  /** A draft that comes back keeps its key, in case it arrived after all. */
  #key = newKey();

  /**
   * @param {HTMLFormElement} form
   * @param {(text: string) => void} warn
   */
  constructor(form, warn) {
    this.form = form;
    this.warn = warn;
    this.box = /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));
    this.picker = /** @type {HTMLInputElement | null} */ (form.querySelector("[type=file]"));

    this.box.addEventListener("keydown", (event) => {
      // A phone's Enter is its only way to a new line.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
      event.preventDefault();
      form.requestSubmit();
    });
    this.box.addEventListener("input", () => this.#fit());
    const picker = this.picker;
    if (!picker) return;
    picker.addEventListener("change", () => {
      this.#attach(picker.files);
      picker.value = "";
    });
    this.box.addEventListener("paste", (event) => {
      if (!event.clipboardData?.getData("text/plain")) this.#attach(event.clipboardData?.files);
    });
    form.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    form.addEventListener("drop", (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      this.#attach(event.dataTransfer.files);
    });
  }

  /**
   * Empties the box at once, so that a second Enter or click has nothing to send.
   * @returns {Draft | null}
   */
  take() {
    const draft = { key: this.#key, text: this.box.value.trim(), files: this.#files };
    if (!draft.text && !draft.files.length) return null;
    this.box.value = "";
    this.#fit();
    this.#key = newKey();
    this.#setFiles([]);
    return draft;
  }

  /** @param {Draft} draft one that could not be sent */
  giveBack({ key, text, files }) {
    this.box.value = [text, this.box.value].filter(Boolean).join("\n");
    this.#fit();
    this.#key = key;
    this.#setFiles([...files, ...this.#files]);
  }

  /** WebKit does not size the box to its text by itself. */
  #fit() {
    if (CSS.supports("field-sizing", "content")) return;
    this.box.style.height = "auto";
    this.box.style.height = `${this.box.scrollHeight}px`;
  }

  /** @param {FileList | null | undefined} list */
  #attach(list) {
    const files = [...this.#files, ...(list ?? [])];
    const { limit, tooLarge = "" } = this.picker?.dataset ?? {};
    const fits = files.reduce((bytes, file) => bytes + file.size, 0) <= Number(limit);
    this.warn(fits ? "" : tooLarge);
    if (fits) this.#setFiles(files);
  }

  /** @param {File[]} files */
  #setFiles(files) {
    this.#files = files;
    this.form.querySelector(".eve-attached")?.replaceChildren(...files.map((file) => this.#chip(file)));
  }

  /** @param {File} file */
  #chip(file) {
    const chip = fromTemplate("eve-attached");
    chip.querySelector("bdi")?.append(file.name);
    chip.querySelector("button")?.addEventListener("click", () => {
      this.#setFiles(this.#files.filter((other) => other !== file));
      this.box.focus();
    });
    return chip;
  }
}

export function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** @param {string} id */
export function fromTemplate(id) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {Element} */ (template.content.firstElementChild?.cloneNode(true));
}
