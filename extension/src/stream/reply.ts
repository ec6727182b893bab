import type { Limit } from "./limit";

/** How a streamed reply ended. Only a `complete` one may run. */
export type Ending =
  | "complete"
  /** The user or the site ended it early. */
  | "cutOff"
  | "filtered"
  /** The stream ended without saying how the reply did. */
  | "dropped"
  /** The site turned our message down for a ban, a spent quota or a captcha. */
  | "limit"
  /** The site turned our message down for its size. */
  | "tooLong"
  /** The site turned our message down for another reason. */
  | "refused"
  /** Nothing in the stream was understood, so the site has probably changed its format. */
  | "unreadable";

export interface Reply {
  /** The model's Markdown, without its thinking. */
  text: string;
  ending: Ending;
  /** The site's id for the reply. */
  id?: string;
  /** The site's id for the chat. */
  chatId?: string;
  /** Why the site takes no further message. It comes with the ending `limit`, or with the last reply of a quota. */
  limit?: Limit;
  /** The site wrote several candidates, for the user to choose from. `text` is the first of them. */
  hasRivals?: boolean;
}
