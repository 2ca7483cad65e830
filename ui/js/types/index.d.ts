import type { ChatState, ListState } from "./state.js";

export type * from "./state.js";

/** Returns a client of Go's js.Handler. It connects only while something subscribes. */
export function createClient(options?: ClientOptions): Client;

export interface ClientOptions {
  /** Where the handler is mounted. The default is "/". */
  url?: string;
  /** Replaces the browser's, to add headers or to go through a bridge. */
  fetch?: Fetch;
  /** How many messages, or chats, come at first and with each request for more. The default is 40. */
  pageSize?: number;
}

export type Fetch = (address: string | URL, init?: RequestInit) => Promise<Response>;

export interface Client {
  /** Returns a chat, the same for the same id. Without an id it is a new one, which its first message begins. */
  chat(id?: string): Chat;
  /** It needs a pool with storage. */
  readonly list: ChatList;
}

/** The functions of a store need no `this`, and never change. */
export interface Store<State> {
  /** Keeps the store up to date until every subscriber has called what this returns. */
  readonly subscribe: (listener: () => void) => () => void;
  /** Returns the same object until something changes. */
  readonly getSnapshot: () => Snapshot<State>;
}

export interface Snapshot<State> {
  /** It is undefined until it has come. What did not change keeps its identity. */
  readonly state: State | undefined;
  /** Why the state is missing or out of date. The client goes on trying. */
  readonly error: ChatError | undefined;
}

/** A command that fails rejects with a ChatError. */
export interface Chat extends Store<ChatState> {
  /**
   * Resolves to the chat's id once the message shows, where its status says how it goes on.
   * After a rejection, keep the draft. Sent again as the next message, it runs once.
   */
  readonly send: (text: string, files?: Iterable<File>) => Promise<string>;
  /** Answers one of the state's requests, whichever agent asks. */
  readonly answer: (requestId: string, answer: Answer) => Promise<void>;
  /** Stops the turn that the state shows as stoppable, and never a later one. */
  readonly stop: () => Promise<void>;
  readonly retry: (messageId: string) => Promise<void>;
  readonly discard: (messageId: string) => Promise<void>;
  /** Asks for earlier messages, which come with a later snapshot. */
  readonly showEarlier: (count?: number) => void;
}

export type Answer = { readonly optionId: string } | { readonly text: string };

export interface ChatList extends Store<ListState> {
  /** Adds an empty chat, and resolves to its id. */
  readonly create: (title?: string) => Promise<string>;
  readonly rename: (id: string, title: string) => Promise<void>;
  readonly delete: (id: string) => Promise<void>;
  /** Asks for older chats, which come with a later snapshot. */
  readonly showOlder: () => void;
}

/** Its message is in the handler's words, and fit to show. */
export class ChatError extends Error {
  constructor(code: ErrorCode, message: string, options?: ErrorOptions);
  readonly code: ErrorCode;
}

export type ErrorCode =
  | "offline" // the handler cannot be reached
  | "signed-out"
  | "cross-site"
  | "unauthorized" // the agent refused the caller's credentials
  | "not-found"
  | "ended"
  | "invalid"
  | "too-long"
  | "too-large"
  | "not-open" // the request no longer needs an answer
  | "answered-elsewhere"
  | "storage"
  | "agent"; // the agent cannot be reached, or has not confirmed the command

/** The two ways between a page and Go's js.Bridge. */
export interface Channel {
  /** Passes a message to the bridge's Call, and resolves to what that returns. */
  call(message: string): Promise<string>;
  /** Has the listener called with the data of each event of a name that the bridge emits. */
  listen(name: string, listener: (data: string) => void): void;
}

/** Returns a fetch that reaches the handler behind a bridge. */
export function bridgeFetch(channel: Channel): Fetch;
