/** What a stand-in's server and its page share. */

/** A site, in one form of its page. A month names the form that it has had since then. */
export type SiteName =
  | "chatgpt"
  | "chatgpt-classic"
  | "chatgpt-november"
  | "chatgpt-signed-out"
  | "deepseek"
  | "deepseek-redesigned"
  | "claude"
  | "claude-october"
  | "qwen"
  | "zai"
  | "kimi"
  | "gemini"
  | "grok"
  | "aistudio"
  | "doubao";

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
  /** The composer looks right, but the request has its text escaped as Markdown. */
  markdownComposer?: boolean;
  /** The composer's form has a file input, whose file goes with the next message. */
  fileInput?: boolean;
  /** No button is, or looks like, a reply's Copy button. */
  noCopy?: boolean;
  /** A response's body stays open after its `[DONE]`. */
  keepsOpen?: boolean;
  /** Every chat has this id in its address. */
  sharedId?: string;
}

export type Action = "send" | "edit" | "regenerate" | "continue" | "resume";

/** How the page writes an `Ask`. */
export type BodyForm = "json" | "form" | "nestedForm" | "protobuf" | "connect" | "socketEvent";

/** Where replies come, if not in the response to the request that asks for them. */
export type Channel = "socket" | "timeline";

export interface PageSetup extends SiteOptions {
  name: SiteName;
  /** `CHAT` stands for the chat's id. */
  paths: Record<Action, string>;
  chatPath: string;
  body: BodyForm;
  channel?: Channel;
}

export interface Ask {
  chat_session_id: string;
  action: Action;
  prompt?: string;
  /** The text of the attached file. */
  file?: string;
  /** The id that the page has chosen for the reply. */
  replyId: string;
  /** The tab was hidden when it asked. */
  hidden: boolean;
}

export type Outcome = "complete" | "cutOff" | "filtered" | "dropped";

/** Why a site turns a message down. `limit` is a spent quota. */
export type Refusal = "limit" | "ban" | "captcha";

export interface Message {
  id: number;
  role: "user" | "assistant";
  text: string;
  thinking: string;
  /** A second candidate, until the user has chosen. */
  rival?: string;
  state: "writing" | Outcome;
}

export interface ChatState {
  messages: Message[];
  notice: string | null;
}

export const CLAUDE_RPC = "/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService";
