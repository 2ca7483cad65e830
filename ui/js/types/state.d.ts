// What Go's package ui says of a chat. A member that would be empty is left out.

export interface ChatState {
  readonly revision: number;
  /** A new chat has none. One that is still a draft gets another with its session. */
  readonly id?: string;
  /** The beginning of the first message. The list has any name that the chat was given. */
  readonly title: string;
  readonly status: "idle" | "busy" | "resuming";
  /** It is false once the chat is over, and `ending` then says how. */
  readonly takesInput: boolean;
  readonly ending?: Status;
  /** The turn that a person may stop. */
  readonly stoppable?: string;
  /** How Go's connection to the agent stands. */
  readonly connection?: Status;
  readonly activity?: Status;
  /** What is wrong or worth knowing now. */
  readonly notices: readonly Status[];
  /** What a person is being asked, by any agent, oldest first. */
  readonly requests: readonly Request[];
  /** How many messages come before those that are here. */
  readonly earlier: number;
  readonly messages: readonly Message[];
  readonly usage: Usage;
  /** The limit of a message's attachments together, and the words that state it. */
  readonly upload: { readonly maxBytes: number; readonly limit: string; readonly tooLarge: string };
  readonly words: Words;
}

export interface Status {
  readonly text: string;
  readonly tone: "plain" | "busy" | "waiting" | "good" | "bad";
  /** The reason, which may be in the agent's own words. */
  readonly detail?: string;
}

export interface Request {
  readonly id: string;
  /** Names the nested agent that asks, and `task` is what the root had asked of it. */
  readonly asker?: string;
  readonly task?: string;
  readonly title?: string;
  readonly prompt: string;
  /** The input of the call that needs approval, made readable. */
  readonly about?: string;
  /** The answers that it takes now. While one is being weighed there are none. */
  readonly options: readonly Option[];
  readonly takesText: boolean;
  /** It is safe to open. */
  readonly link?: string;
  readonly linkLabel?: string;
  /** These two are a sign-in's. */
  readonly instructions?: string;
  readonly code?: string;
  /** Says that an answer was sent or refused, or that the link was not safe. */
  readonly status?: Status;
}

export interface Option {
  readonly id: string;
  readonly label: string;
  readonly description?: string;
  /** "primary", "danger" or "default" */
  readonly style?: string;
}

export interface Message {
  readonly id: string;
  readonly fromUser: boolean;
  /** In the form of RFC 3339. */
  readonly time?: string;
  /** That of a person's message which no turn has taken in. */
  readonly status?: Status;
  readonly canRetry: boolean;
  readonly canDiscard: boolean;
  readonly streaming: boolean;
  /** It is on the last message of a turn that did not end well. */
  readonly ending?: Status;
  /** The turn's structured output, made readable. */
  readonly result?: string;
  readonly parts: readonly Part[];
}

/** A part's key is unique in its message. */
export type Part = TextPart | FilePart | CallPart | DecisionPart | HiddenPart;

export interface TextPart {
  /** A person's text is plain. The model's reasoning is Markdown too. */
  readonly kind: "plain" | "markdown" | "reasoning";
  readonly key: string;
  readonly text: string;
  readonly streaming: boolean;
}

export interface FilePart {
  readonly kind: "file";
  readonly key: string;
  readonly name: string;
  /** In words. */
  readonly size?: string;
  /** It is safe to open. */
  readonly link?: string;
}

export interface CallPart {
  readonly kind: "call";
  readonly key: string;
  readonly callId: string;
  /** The tool's own name, for choosing a view. The label is what to show. */
  readonly name: string;
  readonly label: string;
  readonly status: Status;
  readonly input?: unknown;
  readonly output?: unknown;
  /** The same two, made readable and cut to 32 KiB. */
  readonly inputText?: string;
  readonly outputText?: string;
  readonly decision?: Decision;
  /** Those that the call opened. */
  readonly agents: readonly Agent[];
}

/** What became of a request that is about no call. */
export interface DecisionPart {
  readonly kind: "decision";
  readonly key: string;
  readonly decision: Decision;
}

/** It shows nothing, for now. */
export interface HiddenPart {
  readonly kind: "hidden";
  readonly key: string;
}

export interface Decision {
  readonly prompt: string;
  readonly outcome: string;
}

export interface Agent {
  readonly id: string;
  readonly name: string;
  readonly status: Status;
  readonly messages: readonly Message[];
}

/** What the session spent, with what its settled calls delegated. */
export interface Usage {
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly cacheReadTokens: number;
  readonly cacheWriteTokens: number;
  readonly costUsd?: number;
}

export interface ListState {
  readonly revision: number;
  /** The most recently active first. */
  readonly chats: readonly ListEntry[];
  readonly hasOlder: boolean;
  readonly words: Words;
}

export interface ListEntry {
  readonly id: string;
  readonly name: string;
  /** In the form of RFC 3339. */
  readonly activeAt: string;
  readonly status?: Status;
}

/** The fields of Go's ui.Words. A name in braces stands for a value. */
export type Words = { readonly [name in WordName]: string };

export type WordName =
  | "language" | "direction" | "sending" | "queued" | "unconfirmed" | "notSent" | "replyFailed" | "stopped" | "cutShort"
  | "noReply" | "preparing" | "notBegun" | "needsApproval" | "waitingForYou" | "waitingForSignIn" | "running" | "done"
  | "failed" | "denied" | "notAllowed" | "notRun" | "notFinished" | "starting" | "working" | "loading" | "notLoaded"
  | "historyDeleted" | "noAccess" | "unreadable" | "tooMany" | "incomplete" | "agentName" | "askerSeparator" | "signIn"
  | "signInTo" | "yourCode" | "noSafeLink" | "answerSent" | "answerRefused" | "asks" | "approved" | "answered"
  | "declined" | "withdrawn" | "timedOut" | "signedIn" | "summarizing" | "runningCalls" | "runningMany"
  | "waitingForWork" | "connecting" | "live" | "reconnecting" | "disconnected" | "ended" | "chatEnded" | "chatFailed"
  | "chatGone" | "notSaved" | "unreachable" | "unauthorized" | "rejected" | "invalid" | "outcomeUnknown"
  | "noLongerOpen" | "answeredElsewhere" | "noSuchChat" | "storageDown" | "tooLong" | "tooLarge" | "signInFirst"
  | "requestsChanged" | "offline" | "you" | "agent" | "reasoning" | "input" | "output" | "error" | "result"
  | "shortened" | "image" | "file" | "bytes" | "kilobytes" | "megabytes" | "message" | "placeholder" | "send" | "stop"
  | "retry" | "discard" | "copy" | "copied" | "attach" | "attachLimit" | "remove" | "answer" | "answerPlaceholder"
  | "earlier" | "refresh" | "welcome" | "chats" | "newChat" | "noChats" | "moreChats" | "options" | "title" | "rename"
  | "delete" | "confirmDelete";
