// The manual's table of eve's types. The test writes snapshots.ts, from real JSON.
import type * as client from "eve/client";
import type * as events from "eve/events";
import { followed, notFollowed, unconfirmed } from "./snapshots";

type Holds<Value, Type> = [Value] extends [Type] ? true : false;
type Agent<S extends { agents: object }> = S["agents"][keyof S["agents"]];
type ObservationOf<A> = A extends { observation: infer O } ? O : never;

false satisfies Holds<typeof followed, client.ConversationState>;
false satisfies Holds<typeof followed, client.SessionStoreSnapshot>;
false satisfies Holds<Agent<typeof followed>, client.ConversationAgentSession>;
false satisfies Holds<ObservationOf<Agent<typeof followed>>, client.AgentObservation>;
true satisfies Holds<Agent<typeof notFollowed>, client.ConversationAgentSession>;
true satisfies Holds<ObservationOf<Agent<typeof notFollowed>>, client.AgentObservation>;
false satisfies Holds<(typeof unconfirmed.messages)[number], client.EveMessage>;

// A type that could not be found would hold for anything.
false satisfies Holds<0, client.EveMessagePart | client.ClientSessionState | client.SessionStoreStatus>;
false satisfies Holds<0, events.Interaction | events.Activity | events.SessionUsage | events.TurnObservation | events.ErrorInfo>;
