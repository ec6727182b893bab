/** Each site's markup. `deepseek-redesigned` matches none of the extension's selectors. */
import { createElement, useState, type ComponentType, type ReactNode } from "react";
import { createPortal } from "react-dom";
import type { Message, SiteName } from "../protocol";
import { Editable, OwnEditor, ProseMirror, Textarea, type EditorProps } from "./editors";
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
  /** Draws the user's text, if that is not one block. */
  said?(text: string): ReactNode;
  /** `copy` is what makes its Copy button, if it has one. */
  reply(message: Message, position: number, copy: object | undefined): ReactNode;
}

const plainBlock: BlockMarkup = (language, code) => `<pre><code class="language-${language}">${code}\n</code></pre>`;

const gptBlock: BlockMarkup = (language, code) =>
  `<div data-markdown-copy="code-block" class="block"><div data-markdown-copy="exclude">${language} <button>Copy</button></div>` +
  `<div data-language="${language}"><code>${code}</code></div></div>`;

const deepseekBlock: BlockMarkup = (language, code) =>
  `<div class="md-code-block block"><div class="md-code-block-banner-wrap"><span>${language || "text"}</span> ` +
  `<span>复制</span> <span>下载</span></div><pre>${code}</pre></div>`;

/** It has no `pre`, and draws only its first line. The whole source is in an attribute. */
const textboxBlock: BlockMarkup = (language, code) =>
  `<div data-chatgpt-copy-code="${code}" class="block"><div data-code-block="true" data-language="${language}">` +
  `<div role="textbox" contenteditable="true">${code.split("\n")[0]}</div></div></div>`;

/** Puts the code in a wrapper, under a header with its language and a Copy button of its own. */
const wrappedBlock =
  (tag: string, attributes: string): BlockMarkup =>
  (language, code) =>
    `<${tag} ${attributes}><div>${language} <button aria-label="Copy">❐</button></div><pre><code>${code}</code></pre></${tag}>`;

/** An element with a site's own tag. */
const Custom = ({ tag, ...props }: { tag: string; children?: ReactNode }) => createElement(tag, props);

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

const chatgpt: Skin = {
  Editor: ProseMirror,
  editor: {},
  form: { "data-chatgpt-composer": "" },
  button: twoButtons({ type: "submit", "aria-label": "Send" }, { "aria-label": "Stop" }),
  request: (text, position) => <div data-chatgpt-search-unit-key={`${position}:user`}>{text}</div>,
  reply: ({ id, text, thinking }, position, copy) => (
    <>
      <div data-chatgpt-search-unit-key={`${position}:assistant`}>
        <div data-chatgpt-selection-message-id={`message-${id}`}>
          <div data-markdown-text-style="assistant-message" data-markdown-text-tone="" {...html(thinking, gptBlock)} />
          <div data-markdown-text-style="assistant-message" {...html(text, gptBlock)} />
        </div>
      </div>
      <div className="turn-action-controls">{copy && <button aria-label="Copy response" {...copy} />}</div>
    </>
  ),
};

/** AI Studio's Copy is in a menu, which is drawn at the end of the page. */
function TurnOptions({ copy }: { copy: object }) {
  const [open, setOpen] = useState(false);
  const item = (
    <button role="menuitem" {...copy}>
      <span className="copy-markdown-button">markdown_copy</span>
    </button>
  );
  return (
    <Custom tag="ms-chat-turn-options">
      <button onClick={() => setOpen(true)}>⋮</button>
      {open &&
        createPortal(
          <div role="menu" onClick={() => setOpen(false)}>
            {item}
          </div>,
          document.body,
        )}
    </Custom>
  );
}

export const skins: Record<SiteName, Skin> = {
  chatgpt,
  "chatgpt-november": {
    ...chatgpt,
    button: twoButtons({ type: "submit", "aria-label": "Senden" }, { type: "submit", "aria-label": "Anhalten" }),
    reply: ({ id, text, state }, position) => (
      <div
        data-content-search-unit-key={`${position}:assistant`}
        data-talvt-turn-state={state === "writing" ? "in_progress" : "done"}
      >
        <div data-chatgpt-selection-message-id={`message-${id}`}>
          <div data-markdown-text-style="assistant-message" {...html(text, textboxBlock)} />
        </div>
      </div>
    ),
  },
  "chatgpt-signed-out": {
    Editor: Textarea,
    editor: { id: "mobile-composer-prompt" },
    button: twoButtons({ type: "submit" }, { "aria-label": "Stop generating" }),
    request: (text) => <li data-message-role="user">{text}</li>,
    reply: ({ text }) => <li data-message-role="assistant" {...html(text)} />,
  },
  "chatgpt-classic": {
    Editor: ProseMirror,
    editor: { id: "prompt-textarea" },
    button: twoButtons({ "data-testid": "send-button" }, { "data-testid": "stop-button" }),
    request: (text) => <div data-message-author-role="user">{text}</div>,
    reply: ({ id, text }, _, copy) => (
      <>
        <div data-message-author-role="assistant" data-message-id={`message-${id}`}>
          <div className="markdown" {...html(text)} />
        </div>
        {copy && <button data-testid="copy-turn-action-button" {...copy} />}
      </>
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
    reply: ({ text, thinking }, position, copy) => (
      <div data-virtual-list-item-key={position}>
        <div className="ds-message">
          <div className="ds-think-content">
            <div className="ds-markdown" {...html(thinking, deepseekBlock)} />
          </div>
          <div className="ds-markdown ds-assistant-message-main-content" {...html(text, deepseekBlock)} />
        </div>
        <div>
          <div className="ds-flex">{copy && <div role="button" {...copy} />}</div>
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
    reply: ({ text, state }, _, copy) => (
      <div data-is-streaming={state === "writing"}>
        <div className="font-claude-response" {...html(text)} />
        {copy && <button data-testid="action-bar-copy" {...copy} />}
      </div>
    ),
  },
  "claude-october": {
    Editor: ProseMirror,
    editor: { "data-testid": "chat-input" },
    button: twoButtons({ "data-testid": "chat-input-send" }, { "data-testid": "chat-input-stop" }),
    request: (text) => <div data-testid="user-message">{text}</div>,
    reply: ({ text, state }, _, copy) => (
      <>
        <div data-testid="assistant-message" data-is-streaming={state === "writing"}>
          <div data-perf-reply-text="" {...html(text)} />
        </div>
        {copy && <button data-testid="action-bar-copy" {...copy} />}
      </>
    ),
  },
  qwen: {
    Editor: Textarea,
    editor: { class: "message-input-textarea" },
    button: twoButtons({ className: "send-button" }, { className: "stop-button" }),
    request: (text) => <div className="qwen-chat-message-user">{text}</div>,
    reply: ({ text }, _, copy) => (
      <div className="qwen-chat-message-assistant">
        <div className="response-message-content phase-answer" {...html(text)} />
        {copy && <div className="qwen-chat-package-comp-new-action-control-container-copy" {...copy} />}
      </div>
    ),
  },
  zai: {
    Editor: Textarea,
    editor: { id: "chat-input" },
    button: ({ writing, empty, onClick }) => (
      <button id={writing ? undefined : "send-message-button"} disabled={empty && !writing} onClick={onClick}>
        {writing ? "■" : "↑"}
      </button>
    ),
    request: (text) => <div className="chat-user">{text}</div>,
    reply: ({ text, thinking }, _, copy) => (
      <>
        <div className="chat-assistant">
          <div className="thinking-chain-container" {...html(thinking)} />
          <div {...html(text)} />
        </div>
        {copy && <button className="copy-response-button" {...copy} />}
      </>
    ),
  },
  kimi: {
    Editor: OwnEditor,
    editor: {},
    button: ({ writing, empty, onClick }) => (
      <div className={`send-button-container ${writing ? "stop" : empty ? "disabled" : ""}`} onClick={onClick}>
        {writing ? "■" : "↑"}
      </div>
    ),
    request: (text) => <div className="segment-user">{text}</div>,
    reply: ({ text, thinking }, _, copy) => (
      <div className="segment-assistant">
        <div className="thinking-container" {...html(thinking)} />
        <div {...html(text, wrappedBlock("div", 'class="segment-code"'))} />
        <div className="segment-assistant-actions-content">{copy && <div {...copy} />}</div>
      </div>
    ),
  },
  gemini: {
    Editor: OwnEditor,
    editor: {},
    button: ({ writing, empty, onClick }) => (
      <div className="send-button">
        <button aria-disabled={empty && !writing} onClick={onClick}>
          {createElement("mat-icon", { fonticon: writing ? "stop" : "send" }, writing ? "■" : "↑")}
        </button>
      </div>
    ),
    said: (text) => (
      <div className="query-text said">
        {text.split("\n").map((line, index) => (
          <p key={index}>{line}</p>
        ))}
      </div>
    ),
    request: (text) => <Custom tag="user-query">{text}</Custom>,
    reply: ({ text, thinking }, _, copy) => (
      <Custom tag="model-response">
        <Custom tag="model-thoughts">
          <Custom tag="message-content" {...html(thinking)} />
        </Custom>
        <Custom tag="message-content" {...html(text, wrappedBlock("code-block", ""))} />
        <Custom tag="copy-button">{copy && <button {...copy} />}</Custom>
      </Custom>
    ),
  },
  grok: {
    Editor: (props) => (
      <div data-testid="chat-input" className="editor">
        <ProseMirror {...props} />
      </div>
    ),
    editor: {},
    button: twoButtons({ "data-testid": "chat-submit" }, { "aria-label": "Stop model response" }),
    request: (text) => <div data-testid="user-message">{text}</div>,
    reply: ({ text }, _, copy) => (
      <>
        <div data-testid="assistant-message">
          <div className="response-content-markdown" {...html(text, wrappedBlock("div", 'data-testid="code-block"'))} />
        </div>
        <div className="action-buttons">{copy && <button aria-label="Copy" {...copy} />}</div>
      </>
    ),
  },
  aistudio: {
    Editor: Textarea,
    editor: { formcontrolname: "promptText" },
    button: ({ writing, empty, onClick }) => (
      <Custom tag="ms-run-button">
        <button className={writing ? "stoppable" : ""} disabled={empty && !writing} onClick={onClick}>
          {writing ? "■" : "↑"}
        </button>
      </Custom>
    ),
    request: (text) => (
      <Custom tag="ms-chat-turn">
        <div data-turn-role="User">{text}</div>
      </Custom>
    ),
    reply: ({ text, thinking, state }, _, copy) => (
      <Custom tag="ms-chat-turn">
        {copy && <TurnOptions copy={copy} />}
        <div data-turn-role="Model">
          <Custom tag="ms-thought-chunk" {...html(thinking)} />
          <div {...html(text)} />
        </div>
        <div className="turn-footer">{state !== "writing" && <button>👍</button>}</div>
      </Custom>
    ),
  },
  doubao: {
    Editor: (props) => (
      <div data-testid="chat_input_input" className="editor">
        <ProseMirror {...props} />
      </div>
    ),
    editor: {},
    button: twoButtons({ id: "flow-end-msg-send" }, { "data-testid": "chat_input_local_break_button" }),
    request: (text) => <div data-testid="send_message">{text}</div>,
    reply: ({ text, state }, _, copy) => (
      <div data-testid="receive_message">
        <div className="md-box-root" data-streaming={state === "writing"} {...html(text)} />
        {copy && <button data-testid="message_action_copy" {...copy} />}
      </div>
    ),
  },
};
