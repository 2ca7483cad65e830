// The column is reversed, so it keeps its distance from the end. A reader who has scrolled
// back needs scroll anchoring too, which WebKit does not have.

const anchorsByItself = CSS.supports("overflow-anchor", "auto");

/**
 * Runs a change of the page, and leaves what is being read where it is.
 * @param {HTMLElement} scroller
 * @param {() => void} change
 */
export function keepingPlace(scroller, change) {
  if (anchorsByItself || scroller.scrollTop > -1) return change();
  const anchors = anchorsIn(scroller).map((element) => ({ element, top: element.getBoundingClientRect().top }));
  change();
  const anchor = anchors.find(({ element }) => element.isConnected);
  const moved = anchor ? anchor.element.getBoundingClientRect().top - anchor.top : 0;
  if (moved) scroller.scrollTop += moved;
}

/**
 * Returns the elements in the middle of the view, from the innermost, and then the last message.
 * @param {HTMLElement} scroller
 */
function anchorsIn(scroller) {
  const { x, y, width, height } = scroller.getBoundingClientRect();
  const inView = document.elementsFromPoint(x + width / 2, y + height / 2).filter((element) => element.matches("#eve-messages [id]"));
  const last = scroller.querySelector("#eve-messages > *")?.lastElementChild;
  return last ? [...inView, last] : inView;
}
