import type { Fetch } from "./index.js";

/** Returns the fetch of a Wails app that has bound a js.Bridge. */
export function wailsFetch(): Fetch;

/** Has links to other sites open in the system's browser, from now on. */
export function openLinksOutside(): void;
