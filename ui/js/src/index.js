import { createChat } from "./chat.js";
import { Connection } from "./connection.js";
import { Endpoint } from "./endpoint.js";
import { Watch } from "./watch.js";

export { bridgeFetch } from "./bridge.js";
export { ChatError } from "./error.js";

/** @import { Chat, ChatList, ListState } from "../types/index.js" */

/** @type {typeof import("../types/index.js").createClient} */
export function createClient(options = {}) {
  const { pageSize = 40 } = options;
  const connection = new Connection(new Endpoint(options));
  /** @type {Map<string, WeakRef<Chat>>} A chat lasts while something holds it. */
  const chats = new Map();
  /** @type {FinalizationRegistry<string>} */
  const collected = new FinalizationRegistry((id) => chats.get(id)?.deref() ?? chats.delete(id));

  /** @param {string} id */
  function open(id) {
    /** @param {string} name */
    const named = (name) => {
      chats.set(name, new WeakRef(chat));
      collected.register(chat, name);
    };
    const chat = createChat(connection, { id, pageSize, named });
    if (id) named(id);
    return chat;
  }

  return {
    chat: (id = "") => chats.get(id)?.deref() ?? open(id),
    list: createList(connection, pageSize),
  };
}

/**
 * @param {Connection} connection
 * @param {number} pageSize
 * @returns {ChatList}
 */
function createList(connection, pageSize) {
  const { endpoint } = connection;
  let count = pageSize;
  /** @type {Watch<ListState>} */
  const watch = new Watch(connection, () => ({ list: true, count }));
  return {
    subscribe: watch.subscribe,
    getSnapshot: watch.getSnapshot,
    create: (text = "") => endpoint.command({ do: "create", text }),
    async rename(chat, text) {
      await endpoint.command({ do: "rename", chat, text });
    },
    async delete(chat) {
      await endpoint.command({ do: "delete", chat });
    },
    showOlder() {
      count += pageSize;
      watch.renew();
    },
  };
}
