const slack = 24;

// stickToBottom keeps the end of content in sight until the person scrolls up, and again once they
// are back at the end. It returns a function that jumps there.
export function stickToBottom(scroller, content) {
  let stuck = true;
  let lastTop = 0;

  // Content can grow before a scroll event arrives, so only a move upwards lets go.
  function notePosition() {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    if (scrollHeight - scrollTop - clientHeight < (scrollTop < lastTop ? 2 : slack)) stuck = true;
    else if (scrollTop < lastTop) stuck = false;
    lastTop = scrollTop;
  }
  function jump() {
    stuck = true;
    scroller.scrollTop = scroller.scrollHeight;
    lastTop = scroller.scrollTop;
  }

  scroller.addEventListener("scroll", notePosition);
  const resized = new ResizeObserver(() => {
    notePosition();
    if (stuck) jump();
  });
  resized.observe(scroller);
  resized.observe(content);
  return jump;
}
