import type { ProjectLabel, Reply } from "../generated/bridge";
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

/** A ban, a spent quota or a captcha, as the site reported it. */
export interface Limit {
  /** The site's own words. */
  said: string;
  /** When it ends, in milliseconds since 1970, if the site said. */
  until: number | null;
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
  /** How many turns there were when the user last did something, and when they last said to go on. */
  attendedAt: number;
  resumedAt: number;
}

/** What a page may change. */
export type ChatChange = Partial<Omit<Chat, "conversation" | "site" | "project" | "tab">>;

export function queued(marker: string, text: string, rest: Partial<Outbox> = {}): Outbox {
  return { marker, text, turn: null, draft: "", state: "queued", after: null, again: false, ...rest };
}
