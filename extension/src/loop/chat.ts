import type { ProjectLabel, Reply } from "../generated/bridge";
import type { Form } from "../preferences";
import type { Limit } from "../stream/limit";
import type { Ending } from "../stream/reply";

/** Why the reply to our last message did not run. */
export type Fault =
  | Exclude<Ending, "complete" | "unreadable">
  /** The engine would not take it. */
  | "rejected";

/** Why nothing is sent until the user presses Resume. */
export type Pause =
  | "stopped"
  | "limit"
  | "tooLong"
  | "refused"
  | "notTaken"
  | "notInserted"
  | "unsure"
  | "partial"
  | "manyTurns"
  | "repeatedFailure";

/** How the site's request differed from a message of ours. */
export interface Alteration {
  marker: string;
  /** The form that the message was sent in. */
  form: Form;
  /** The fenced blocks that did not arrive as they were, each with the line before it. */
  blocks: string[];
  onlySpaces: boolean;
}

/** A message on its way to the chat. */
export interface Outbox {
  marker: string;
  text: string;
  /** The turn whose result it carries. */
  turn: string | null;
  /** The user's own words in it, which go back into the composer if it cannot be sent. */
  draft: string;
  /** `placed` is recorded before Send is pressed, so from then on the site may have the message. */
  state: "queued" | "placed" | "taken";
  /** The marker of our message before it. A transcript that shows that one would show this one. */
  after: string | null;
  /** The site turned it down before, so finding it in the transcript proves nothing. */
  again: boolean;
  /** Tells the engine, once the chat has the message, that the model has heard the news in it. */
  receipt?: string;
  /** What was put in the composer, which may be `text` in another form. */
  typed?: string;
  /** The user pressed the site's Send for it, so it goes without a second press. */
  pressedByUser?: boolean;
  /** For a message of queued requests: their words, and the turn after which it was made. */
  fromQueue?: { words: string; after: string };
}

/**
 * What the extension remembers of a chat in which the user pressed Agent send.
 *
 * The worker stores it, so it outlives the page, the worker and the browser. Turns live in the engine.
 */
export interface Chat {
  conversation: string;
  site: string;
  project: ProjectLabel;
  /** The user's first request. */
  request: string;
  startedAt: number;
  /** The tab that last sent something or was told to go on. Other tabs on the chat give way to it. */
  tab: number;
  /** The site's ids for it. A temporary one may come before the real one. */
  chatIds: string[];
  /** Its lasting id is known. */
  settled: boolean;
  /** The site took the first message, which has the instructions. */
  introduced: boolean;
  outbox: Outbox | null;
  /** Our last message that may have reached the site. */
  sent: { marker: string; at: number } | null;
  /** A reply that the engine has not recorded yet. */
  inbox: Reply | null;
  /** The last turn, if it was read from code blocks that may be cut short. */
  partialTurn: string | null;
  fault: Fault | null;
  pause: Pause | null;
  /** What the site said, while the fault or the pause is `limit`. */
  limit?: Limit | null;
  /** How many messages the task has taken, from the user's last request on. */
  messages?: number;
  /** By marker: the user's own words in our latest messages that have any, which stay in view when one is folded. */
  words?: Record<string, string>;
  /** Set from when the site altered a message until the next has made up for it. */
  altered?: Alteration | null;
  /** What looked like an id in the address before the chat began. It may name the page, and not the chat. */
  borrowedId?: string | null;
  /** For a chat with no id, which a reload may wipe from the page: where it is, and the texts to start it again. */
  restart?: { address: string; opening: string; last: string } | null;
  /** How many turns there were when the user last did something, and when they last said to go on. */
  attendedAt: number;
  resumedAt: number;
}

/** What a page may change. */
export type ChatChange = Partial<Omit<Chat, "conversation" | "site" | "project" | "tab">>;

export function queued(marker: string, text: string, rest: Partial<Outbox> = {}): Outbox {
  return { marker, text, turn: null, draft: "", state: "queued", after: null, again: false, ...rest };
}
