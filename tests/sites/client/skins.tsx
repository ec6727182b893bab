/** Each site's markup. `deepseek-redesigned` matches none of the extension's selectors. */
import type { ComponentType, ReactNode } from "react";
import type { Message, SiteName } from "../protocol";
import { Editable, ProseMirror, Textarea, type EditorProps } from "./editors";
import { render, type BlockMarkup } from "./markdown";

export interface ButtonProps {
  writing: boolean;
  empty: boolean;
  onClick(): void;
}

export interface Skin {
  Editor: ComponentType<EditorProps>;
  editor: Record<string, string>;
  form?: Record<string, string>;
  /** Send, or Stop while a reply is being written. */
  button(props: ButtonProps): ReactNode;
  request(text: ReactNode, position: number): ReactNode;
  reply(message: Message, position: number): ReactNode;
}

const plainBlock: BlockMarkup = (language, code) => `<pre><code class="language-${language}">${code}\n</code></pre>`;

const gptBlock: BlockMarkup = (language, code) =>
  `<div data-markdown-copy="code-block" class="block"><div data-markdown-copy="exclude">${language} <button>Copy</button></div>` +
  `<div data-language="${language}"><code>${code}</code></div></div>`;

const deepseekBlock: BlockMarkup = (language, code) =>
  `<div class="md-code-block block"><div class="md-code-block-banner-wrap"><span>${language || "text"}</span> ` +
  `<span>复制</span> <span>下载</span></div><pre>${code}</pre></div>`;

const html = (source: string, block = plainBlock) => ({ dangerouslySetInnerHTML: render(source, block) });

/** One element that is Send or Stop, told apart only by its icon. */
const iconButton =
  (className: string, send: string, stop: string): Skin["button"] =>
  ({ writing, empty, onClick }) => (
    <div role="button" className={`${className} ${empty && !writing ? "ds-button--disabled" : ""}`} onClick={onClick}>
      <svg width="16" height="16">
        <path d={writing ? stop : send} />
      </svg>
    </div>
  );

/** Two buttons, of which Send exists only while there is text. */
const twoButtons =
  (send: object, stop: object): Skin["button"] =>
  ({ writing, empty, onClick }) =>
    (writing || !empty) && (
      <button type="button" key={String(writing)} {...(writing ? stop : send)} onClick={onClick}>
        {writing ? "■" : "↑"}
      </button>
    );

export const skins: Record<SiteName, Skin> = {
  chatgpt: {
    Editor: ProseMirror,
    editor: {},
    form: { "data-chatgpt-composer": "" },
    button: twoButtons({ type: "submit", "aria-label": "Send" }, { "aria-label": "Stop" }),
    request: (text, position) => <div data-chatgpt-search-unit-key={`${position}:user`}>{text}</div>,
    reply: ({ id, text }, position) => (
      <div data-chatgpt-search-unit-key={`${position}:assistant`}>
        <div data-chatgpt-selection-message-id={`message-${id}`}>
          <div data-markdown-text-style="assistant-message" {...html(text, gptBlock)} />
        </div>
      </div>
    ),
  },
  "chatgpt-classic": {
    Editor: ProseMirror,
    editor: { id: "prompt-textarea" },
    button: twoButtons({ "data-testid": "send-button" }, { "data-testid": "stop-button" }),
    request: (text) => <div data-message-author-role="user">{text}</div>,
    reply: ({ id, text }) => (
      <div data-message-author-role="assistant" data-message-id={`message-${id}`}>
        <div className="markdown" {...html(text)} />
      </div>
    ),
  },
  deepseek: {
    Editor: Textarea,
    editor: {},
    button: iconButton("ds-button--primary ds-button--circle", "M8.3125 1 15 14H1z", "M2 4.88V14h12V2H2z"),
    request: (text, position) => (
      <div data-virtual-list-item-key={position}>
        <div className="ds-message">{text}</div>
      </div>
    ),
    reply: ({ text, thinking }, position) => (
      <div data-virtual-list-item-key={position}>
        <div className="ds-message">
          <div className="ds-think-content">
            <div className="ds-markdown" {...html(thinking, deepseekBlock)} />
          </div>
          <div className="ds-markdown ds-assistant-message-main-content" {...html(text, deepseekBlock)} />
        </div>
      </div>
    ),
  },
  "deepseek-redesigned": {
    Editor: Editable,
    editor: { class: "writing-area" },
    button: iconButton("launch", "M8 0 16 16H0z", "M1 1h14v14H1z"),
    request: (text) => <section className="mine">{text}</section>,
    reply: ({ text }) => <section className="theirs" {...html(text)} />,
  },
  claude: {
    Editor: ProseMirror,
    editor: { "data-testid": "chat-input" },
    button: twoButtons({ "aria-label": "Send message" }, { "aria-label": "Stop response" }),
    request: (text) => <div data-testid="user-message">{text}</div>,
    reply: ({ text, state }) => (
      <div data-is-streaming={state === "writing"}>
        <div className="font-claude-response" {...html(text)} />
      </div>
    ),
  },
  qwen: {
    Editor: Textarea,
    editor: { class: "message-input-textarea" },
    button: twoButtons({ className: "send-button" }, { className: "stop-button" }),
    request: (text) => <div className="qwen-chat-message-user">{text}</div>,
    reply: ({ text }) => <div className="qwen-chat-message-assistant" {...html(text)} />,
  },
};
