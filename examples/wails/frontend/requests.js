import { app } from "./commands.js";
import { interactionList } from "./interaction.js";

// coveredRequests returns a function that redraws, in parent, the open requests that the state's
// messages leave out. It has one call to Go on its way at a time, and ends on the last state.
export function coveredRequests(parent) {
  const draw = interactionList(parent, true);
  let stale = false;
  let asking = false;
  return async () => {
    stale = true;
    if (asking) return;
    asking = true;
    try {
      while (stale) {
        stale = false;
        draw((await app.CoveredRequests()) ?? []);
      }
    } finally {
      asking = false;
    }
  };
}
