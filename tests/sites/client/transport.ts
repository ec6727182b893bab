/** How the page talks to its server. */
import { BODIES } from "../bodies";
import { CLAUDE_RPC, type Ask } from "../protocol";
import { setup, usesXhr } from "./setup";

let socket: WebSocket | undefined;

/** Opens the socket or the timeline, on a site that has one. */
export async function connect(): Promise<void> {
  if (setup.channel === "timeline") void followTimeline();
  if (!setup.handoff && setup.channel !== "socket") return;
  socket = new WebSocket(`wss://${location.host}${setup.handoff ? "/socket" : setup.paths.send}`);
  await new Promise((resolve) => socket?.addEventListener("open", resolve));
}

/** Resolves when the page has nothing more to hear in answer. A reply on a channel has then only begun. */
export function send(ask: Ask, signal: AbortSignal, progress: () => void): Promise<unknown> {
  const body = BODIES[setup.body].write(ask) as XMLHttpRequestBodyInit;
  if (setup.channel === "socket") {
    socket?.send(body as string);
    return new Promise((resolve) => socket?.addEventListener("message", resolve, { once: true }));
  }
  const post = usesXhr ? postWithXhr : postWithFetch;
  return post(setup.paths[ask.action].replace("CHAT", ask.chat_session_id), body, signal, progress);
}

async function followTimeline(): Promise<never> {
  let version = "";
  for (;;) {
    const response = await fetch(`${CLAUDE_RPC}/StreamTimeline?${version}`, {
      method: "POST",
      body: new Uint8Array(5),
    });
    // The last frame is JSON.
    version = /"version":(\d+)}$/.exec(await response.text())?.[1] ?? "";
  }
}

async function postWithFetch(url: string, body: BodyInit, signal: AbortSignal, progress: () => void): Promise<void> {
  const init = { method: "POST", body, signal };
  // Client libraries for binary bodies pass a `Request`.
  const response = await (body instanceof Uint8Array ? fetch(new Request(url, init)) : fetch(url, init));
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (reader && !(setup.keepsOpen && text.endsWith("[DONE]\n\n"))) {
    const { done, value } = await reader.read();
    if (done) return;
    text += value;
    progress();
  }
}

function postWithXhr(
  url: string,
  body: XMLHttpRequestBodyInit,
  signal: AbortSignal,
  progress: () => void,
): Promise<void> {
  return new Promise((resolve) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", url);
    xhr.onprogress = progress;
    xhr.onloadend = () => resolve();
    signal.onabort = () => xhr.abort();
    xhr.send(body);
  });
}
