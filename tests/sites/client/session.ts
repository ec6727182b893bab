/** The page's state. It takes a stream only as a sign of progress, and draws what the server says the chat holds. */
import type { Action, ChatState, Message } from "../protocol";
import { setup, usesXhr } from "./setup";
import { send } from "./transport";

const POLL_MS = 100;

export interface Session extends ChatState {
  chat: string;
  writing: boolean;
  /** The chats that this browser has started. */
  history: string[];
}

const listeners = new Set<() => void>();
const readHistory = (): string[] => JSON.parse(localStorage.getItem("history") ?? "[]");

let session: Session = { chat: "", messages: [], notice: null, writing: false, history: readHistory() };
let request: AbortController | undefined;
let syncs = 0;

function set(change: Partial<Session>): void {
  session = { ...session, ...change };
  listeners.forEach((listener) => listener());
}

export const getSession = () => session;

export function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Shows the chat in the address. DeepSeek stops listening to a reply when its chat is left; the others go on. */
export async function openChat(): Promise<void> {
  if (usesXhr) request?.abort();
  request = undefined;
  const named = location.pathname.startsWith(setup.chatPath) && location.pathname.slice(setup.chatPath.length);
  set({ chat: (setup.sharedId ? "" : named) || crypto.randomUUID(), messages: [], notice: null, writing: false });
  await sync();
  if (session.writing && setup.resumes) void ask("resume");
}

export function navigate(chat?: string): void {
  history.pushState(null, "", chat ? setup.chatPath + chat : "/");
  void openChat();
}

async function sync(): Promise<void> {
  const { chat } = session;
  const mine = ++syncs;
  const state: ChatState = await (await fetch(`/state/${chat}`)).json();
  if (mine !== syncs || chat !== session.chat) return;
  const unfinished = state.messages.at(-1)?.state === "writing";
  set({ ...state, writing: unfinished || !!request });
  if (state.messages.length > 0) showAddress(chat);
  if (unfinished && !request) setTimeout(sync, POLL_MS);
}

function showAddress(chat: string): void {
  const path = setup.chatPath + (setup.sharedId ?? chat);
  if (location.pathname === path) return;
  history.replaceState(null, "", path);
  localStorage.setItem("history", JSON.stringify([...readHistory(), chat]));
  set({ history: readHistory() });
}

export async function ask(action: Action, prompt?: string, file?: string): Promise<void> {
  const { chat } = session;
  const mine = (request = new AbortController());
  const hopeful: Message[] = prompt ? [{ id: 0, role: "user", text: prompt, thinking: "", state: "complete" }] : [];
  syncs++;
  set({ messages: [...session.messages, ...hopeful], notice: null, writing: true });
  if (usesXhr) showAddress(chat);

  const asked = { chat_session_id: chat, action, prompt, file, replyId: crypto.randomUUID(), hidden: document.hidden };
  const progress = () => void (request === mine && sync());
  await send(asked, mine.signal, progress).catch(() => undefined);
  if (request !== mine) return;
  request = undefined;
  await sync();
}

export async function stop(): Promise<void> {
  const stopping = fetch(`/stop/${session.chat}`);
  if (!usesXhr) request?.abort();
  await stopping;
}

export async function choose(candidate: number): Promise<void> {
  await fetch(`/choose/${session.chat}/${candidate}`);
  await sync();
}
