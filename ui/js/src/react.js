import { useMemo, useSyncExternalStore } from "react";

/** @import { Snapshot, Store } from "../types/index.js" */

/** @type {typeof import("../types/react.js").useChat} */
export function useChat(client, id) {
  // A chat does nothing until it has a subscriber, so a render may make one and drop it.
  return useStore(useMemo(() => client.chat(id), [client, id]));
}

/** @type {typeof import("../types/react.js").useChatList} */
export function useChatList(client) {
  return useStore(client.list);
}

/**
 * @template State
 * @template {Store<State>} S
 * @param {S & Store<State>} store
 * @returns {S & Snapshot<State>}
 */
function useStore(store) {
  const snapshot = useSyncExternalStore(store.subscribe, store.getSnapshot, store.getSnapshot);
  return useMemo(() => ({ ...store, ...snapshot }), [store, snapshot]);
}
