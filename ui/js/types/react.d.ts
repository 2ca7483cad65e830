import type { Chat, ChatList, ChatState, Client, ListState, Snapshot } from "./index.js";

/**
 * Watches a chat while the component is mounted, and returns its snapshot with its commands.
 * Without an id it is a new chat, which its first message begins.
 */
export function useChat(client: Client, id?: string): Chat & Snapshot<ChatState>;

/** The same for the list of chats. */
export function useChatList(client: Client): ChatList & Snapshot<ListState>;
