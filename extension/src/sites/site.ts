import type { Decoder } from "../stream/reply";

/** A request either asks for a `new` reply, or has the site `replay` or extend one that it began earlier. */
export type StreamKind = "new" | "replay";

/** A piece of a reply that came over a WebSocket. */
export interface SocketItem {
  topic: string;
  /** Items can repeat; equal ids are one item. */
  id: string | undefined;
  /** Event-stream text for the site's decoder. */
  text: string;
  last: boolean;
}

/** CSS selectors. A list covers every markup that the site is known to serve. */
export interface Selectors {
  composer: string;
  /** Must not match while the button means Stop. */
  send: string;
  stop: string;
  /** One message from the user. */
  request: string;
  /** One reply from the model. */
  reply: string;
  /** The rendered Markdown inside a reply. */
  body: string;
  thinking?: string;
  /** Matches somewhere in the page while a reply is being written, if Stop is not the only sign. */
  writing?: string;
  codeBlock: string;
  /** The parts of a code block that are not its code. */
  codeHeader?: string;
}

/** Everything that the extension knows about one chat site. */
export interface Site {
  id: string;
  name: string;
  /** The first is where a new chat opens. */
  hosts: readonly [string, ...string[]];
  /** Off until the user grants access to its hosts. */
  optional: boolean;
  newChatPath: string;
  /** Matches a chat's path; the first group is its id. */
  chatPath: RegExp;
  /** The most characters that one message may have. */
  maxChars: number;
  selectors: Selectors;
  /** Attributes, on a reply or inside it, that hold the id which its stream gives. */
  replyIdAttributes: readonly string[];
  /** The paths of the requests that are answered with a reply. */
  streams: Partial<Record<StreamKind, RegExp>>;
  decode: Decoder;
  /** The site's id for the chat, where a request names it. */
  chatIdOf?(url: URL, body: string): string | undefined;
  readSocket?(frame: string): SocketItem[];
}
