/** What a stand-in's server and its page share. */

export type SiteName = "chatgpt" | "chatgpt-classic" | "deepseek" | "deepseek-redesigned" | "claude" | "qwen";

export interface SiteOptions {
  /** The API is at a path that the extension does not know, so it sees no stream. */
  movedApi?: boolean;
  /** ChatGPT hands each reply over to the page's WebSocket. */
  handoff?: boolean;
  /** A page that opens during a reply asks for its stream again. */
  resumes?: boolean;
  /** Code is drawn by an editor that mounts only the first lines of a block. */
  codeEditor?: boolean;
  /** The composer drops whatever is typed beyond this many characters. */
  composerLimit?: number;
}

export type Action = "send" | "edit" | "regenerate" | "continue" | "resume";

export interface PageSetup extends SiteOptions {
  name: SiteName;
  /** `CHAT` stands for the chat's id. */
  paths: Record<Action, string>;
  chatPath: string;
}

export interface Ask {
  chat_session_id: string;
  action: Action;
  prompt?: string;
  /** The tab was hidden when it asked. */
  hidden: boolean;
}

export type Outcome = "complete" | "cutOff" | "filtered" | "dropped";

export interface Message {
  id: number;
  role: "user" | "assistant";
  text: string;
  thinking: string;
  state: "writing" | Outcome;
}

export interface ChatState {
  messages: Message[];
  notice: string | null;
}
