import { randomID, toBase64 } from "./bytes.js";
import { ChatError } from "./error.js";
import { Watch } from "./watch.js";

/** @import { Connection } from "./connection.js" */
/** @import { Chat, ChatState } from "../types/index.js" */

/**
 * @param {Connection} connection
 * @param {object} options
 * @param {string} options.id "" for a chat that its first message will begin
 * @param {number} options.pageSize
 * @param {(id: string) => void} options.named is told of the id that it then gets
 * @returns {Chat}
 */
export function createChat(connection, { id, pageSize, named }) {
  let wanted = pageSize;
  /** A message whose sending failed keeps its key, in case it arrived after all. */
  let key = randomID();
  /** @type {Promise<unknown>} Messages go one at a time, so that the second finds the chat that the first began. */
  let sending = Promise.resolve();

  /** @type {Watch<ChatState>} */
  const watch = new Watch(connection, () => ({ chat: currentID(), count: Math.max(wanted, shown()) }));
  const state = () => watch.getSnapshot().state;
  const shown = () => state()?.messages.length ?? 0;
  // A draft takes the id of its session, once it has one.
  const currentID = () => state()?.id ?? id;

  /** @param {object} request */
  async function command(request) {
    await connection.endpoint.command({ ...request, chat: currentID() });
  }

  /**
   * @param {string} text
   * @param {readonly File[]} attachments
   */
  async function send(text, attachments) {
    checkSize(attachments, state());
    const files = await Promise.all(attachments.map(async (file) => ({ name: file.name, mediaType: file.type, data: await toBase64(file) })));
    const sentTo = await connection.endpoint.command({ do: "send", chat: currentID(), key, text, files });
    key = randomID();
    if (!id) {
      id = sentTo;
      named(id);
      watch.renew();
    }
    return id;
  }

  return {
    subscribe: watch.subscribe,
    getSnapshot: watch.getSnapshot,
    send(text, files = []) {
      const attachments = [...files];
      const sent = sending.then(() => send(text, attachments));
      sending = sent.catch(() => {});
      return sent;
    },
    answer: (target, answer) => command({ do: "answer", target, ...("optionId" in answer ? { option: answer.optionId } : { text: answer.text }) }),
    async stop() {
      const target = state()?.stoppable;
      if (target) await command({ do: "stop", target });
    },
    retry: (target) => command({ do: "retry", target }),
    discard: (target) => command({ do: "discard", target }),
    showEarlier(count = pageSize) {
      wanted = shown() + Math.max(Math.floor(count), 0);
      watch.renew();
    },
  };
}

/**
 * Go checks too, but only after the files have been read and sent.
 * @param {readonly File[]} files
 * @param {ChatState | undefined} state
 */
function checkSize(files, state) {
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  if (state && bytes > state.upload.maxBytes) throw new ChatError("too-large", state.upload.tooLarge);
}
