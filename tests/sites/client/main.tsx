import { memo, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import type { Message } from "../protocol";
import { ask, choose, getSession, navigate, openChat, stop, subscribe, type Session } from "./session";
import { setup } from "./setup";
import { skins } from "./skins";
import { connect } from "./transport";

/** The list is virtual: only this many messages are mounted. */
const MOUNTED = 8;

const skin = skins[setup.name];

/** What makes an element a reply's Copy button. Without these, the reply has none. */
function copyProps({ text, state }: Message) {
  if (setup.noCopy || state === "writing") return undefined;
  return { onClick: () => navigator.clipboard.writeText(text), children: "❐" };
}

function Rivals({ message, position }: { message: Message; position: number }) {
  return (
    <div className="qwen-chat-message-dual-message">
      {[message.text, message.rival ?? ""].map((text, index) => (
        <div key={index}>
          {skin.reply({ ...message, text }, position, undefined)}
          <button onClick={() => choose(index + 1)}>{`Prefer ${index + 1}`}</button>
        </div>
      ))}
    </div>
  );
}

function escapedAsMarkdown(text: string): string {
  return text.replace(/[*<_[\\]/g, "\\$&").replace(/^[ \t]/gm, "&#x20;");
}

const Item = memo(
  ({ message, position }: { message: Message; position: number }) =>
    message.role === "user" ? (
      <div className="bubble">
        {skin.request(skin.said?.(message.text) ?? <div className="said">{message.text}</div>, position)}
      </div>
    ) : message.rival ? (
      <Rivals message={message} position={position} />
    ) : (
      <div>{skin.reply(message, position, copyProps(message))}</div>
    ),
  (old, next) => JSON.stringify(old) === JSON.stringify(next),
);

function Transcript({ messages, writing, notice }: Session) {
  const [atTop, setAtTop] = useState(false);
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => void end.current?.scrollIntoView(), [messages]);
  const first = atTop ? 0 : Math.max(0, messages.length - MOUNTED);
  const last = messages.at(-1);
  return (
    <div className="transcript">
      {messages.length > MOUNTED && (
        <button onClick={() => setAtTop(!atTop)}>{atTop ? "Scroll to the end" : "Scroll to the start"}</button>
      )}
      {messages.slice(first, first + MOUNTED).map((message, index) => (
        <Item key={`${first + index}-${message.role}`} message={message} position={first + index} />
      ))}
      {last && !writing && (
        <p className="tools">
          <button onClick={() => navigator.clipboard.writeText(last.text)}>
            {setup.noCopy ? "Take by hand" : "Copy reply"}
          </button>
          <button onClick={() => ask("regenerate")}>Regenerate</button>
          <button onClick={() => ask("edit", "An edited request")}>Edit</button>
          {last.state === "cutOff" && <button onClick={() => ask("continue")}>Continue</button>}
        </p>
      )}
      {notice && <p role="alert">{notice}</p>}
      <div ref={end} />
    </div>
  );
}

/** As on the real sites, a draft outlives its page. */
function Composer({ chat, writing }: Session) {
  const [draft, setDraft] = useState(() => sessionStorage.getItem(chat) ?? "");
  const [file, setFile] = useState<{ name: string; text: string }>();
  const onFile = async (input: HTMLInputElement) => {
    const [chosen] = input.files ?? [];
    input.value = "";
    if (chosen) setFile({ name: chosen.name, text: await chosen.text() });
  };
  const onDraft = (text: string) => {
    sessionStorage.setItem(chat, text);
    setDraft(text);
  };
  const onClick = () => {
    if (writing) return void stop();
    if (!draft.trim()) return;
    void ask("send", setup.markdownComposer ? escapedAsMarkdown(draft) : draft, file?.text);
    setFile(undefined);
    onDraft("");
    dispatchEvent(new Event("stand-in:sent"));
  };
  return (
    <form {...skin.form} onSubmit={(event) => event.preventDefault()}>
      {setup.fileInput && <input type="file" hidden onChange={({ target }) => onFile(target)} />}
      {file && <span className="chip">{file.name}</span>}
      <skin.Editor draft={draft} onDraft={onDraft} attributes={skin.editor} />
      {skin.button({ writing, empty: !draft.trim(), onClick })}
    </form>
  );
}

function App() {
  const session = useSyncExternalStore(subscribe, getSession);
  return (
    <>
      <nav>
        <button onClick={() => navigate()}>New chat</button>
        {session.history.map((chat, index) => (
          <button key={chat} onClick={() => navigate(chat)}>{`Chat ${index + 1}`}</button>
        ))}
      </nav>
      <main key={session.chat}>
        <Transcript {...session} />
        {!session.messages.at(-1)?.rival && <Composer {...session} />}
      </main>
    </>
  );
}

void openChat();
void connect().then(() => createRoot(document.getElementById("app") ?? document.body).render(<App />));
