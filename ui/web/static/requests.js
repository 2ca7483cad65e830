// Makes sure that a click answers the request that the person has read. When one is
// answered or withdrawn, another may take its place under the pointer.

const readingTime = 500;
const leastMove = 6;

export class RequestGuard {
  /** @type {WeakMap<Element, number>} when each came to be where it is */
  #arrivals = new WeakMap();
  /** @type {{x: number, y: number} | null} */
  #pointer = null;
  /** @type {Element | null} the request that came to be under the pointer */
  #unread = null;

  /**
   * @param {HTMLElement} chat
   * @param {() => void} refused is told of a click that did not count
   */
  constructor(chat, refused) {
    this.chat = chat;
    chat.addEventListener("pointermove", (event) => {
      const from = this.#pointer;
      if (from && Math.hypot(event.clientX - from.x, event.clientY - from.y) < leastMove) return;
      this.#pointer = event.pointerType === "mouse" ? { x: event.clientX, y: event.clientY } : null;
      this.#unread = null;
    });
    chat.addEventListener("click", (event) => {
      const request = event.target instanceof Element && event.target.closest(".eve-request :is(button, a)")?.closest(".eve-request");
      // A key has no count of clicks, and goes to the button that has the focus.
      if (!request || event.detail === 0) return;
      const justCame = performance.now() - (this.#arrivals.get(request) ?? -Infinity) < readingTime;
      if (event.detail === 1 && !justCame && request !== this.#unread) return;
      event.preventDefault();
      if (event.detail > 1) return;
      this.#unread = null;
      refused();
    }, true);
  }

  /**
   * Runs a change of the page, and notes the requests that it brings or moves.
   * @param {() => void} change
   */
  around(change) {
    const places = new Map(this.#requests().map((request) => [request, request.getBoundingClientRect().bottom]));
    const was = this.#underPointer();
    change();
    for (const request of this.#requests()) {
      const moved = Math.abs((places.get(request) ?? Infinity) - request.getBoundingClientRect().bottom) > leastMove;
      if (moved) this.#arrivals.set(request, performance.now());
    }
    const now = this.#underPointer();
    if (now !== was) this.#unread = now;
  }

  #requests() {
    return [...this.chat.querySelectorAll(".eve-request")];
  }

  #underPointer() {
    return (this.#pointer && document.elementFromPoint(this.#pointer.x, this.#pointer.y)?.closest(".eve-request")) ?? null;
  }
}
