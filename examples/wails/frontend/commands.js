import { byId, setText } from "./dom.js";

export const app = window.go.main.App;

export function warn(text) {
  setText(byId("warning-text"), text);
  byId("warning").hidden = !text;
}

// attempt reports whether a call to Go succeeded, and tells the person if it did not.
export async function attempt(call) {
  warn("");
  try {
    await call;
    return true;
  } catch (error) {
    warn(error.message ?? String(error));
    return false;
  }
}
