import { memo, useEffect, useRef, useState, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import type { Message } from "../protocol";
import { ask, getSession, navigate, openChat, stop, subscribe, type Session } from "./session";
import { setup } from "./setup";
import { skins } from "./skins";

/** The list is virtual: only this many messages are mounted. */
const MOUNTED = 8;

const skin = skins[setup.name];

const Item = memo(
  ({ message, position }: { message: Message; position: number }) =>
    message.role === "user" ? (
      <div className="bubble">{skin.request(<div className="said">{message.text}</div>, position)}</div>
    ) : (
      skin.reply(message, position)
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
          <button onClick={() => navigator.clipboard.writeText(last.text)}>Copy reply</button>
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
  const onDraft = (text: string) => {
    sessionStorage.setItem(chat, text);
    setDraft(text);
  };
  const onClick = () => {
    if (writing) return void stop();
    if (!draft.trim()) return;
    void ask("send", draft);
    onDraft("");
    dispatchEvent(new Event("stand-in:sent"));
  };
  return (
    <form {...skin.form} onSubmit={(event) => event.preventDefault()}>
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
        <Composer {...session} />
      </main>
    </>
  );
}

void openChat();
const show = () => createRoot(document.getElementById("app") ?? document.body).render(<App />);
if (setup.handoff) new WebSocket(`wss://${location.host}/socket`).addEventListener("open", show);
else show();
