/** Watches the page's requests from its own world. It never alters, delays or makes one. */
import type { Wire } from "../decoders/decoder";
import { emit } from "./signal";

let requests = 0;

export function observe(site: Wire): void {
  observeFetch(site);
  observeXhr(site);
  observeSockets(site);
}

/** Announces a request that will be answered with a reply, and gives its number. */
function announce(site: Wire, address: string, body: unknown): number | undefined {
  if (!URL.canParse(address, location.href)) return undefined;
  const url = new URL(address, location.href);
  const kind = (["new", "replay"] as const).find((kind) => site.streams[kind]?.test(url.pathname));
  if (!kind) return undefined;
  emit({ type: "open", request: ++requests, kind, url: url.href, body: typeof body === "string" ? body : "" });
  return requests;
}

function observeFetch(site: Wire): void {
  window.fetch = new Proxy(window.fetch, {
    apply(original, self, args: Parameters<typeof fetch>) {
      const response = Reflect.apply(original, self, args);
      const [input, init] = args;
      const request = announce(site, input instanceof Request ? input.url : String(input), init?.body);
      if (request !== undefined) void copyResponse(request, response);
      return response;
    },
  });
}

async function copyResponse(request: number, pending: Promise<Response>): Promise<void> {
  let status = 0;
  try {
    // This is the first to await the response, so the copy is taken before the page reads the body.
    const copy = (await pending).clone();
    status = copy.status;
    await copy.body?.pipeTo(new WritableStream({ write: (chunk) => emit({ type: "data", request, chunk }) }));
    emit({ type: "end", request, status, closed: true });
  } catch {
    emit({ type: "end", request, status, closed: false });
  }
}

function observeXhr(site: Wire): void {
  const addresses = new WeakMap<XMLHttpRequest, string>();
  const prototype: Record<"open" | "send", (...args: never[]) => void> = XMLHttpRequest.prototype;
  prototype.open = new Proxy(prototype.open, {
    apply(open, xhr: XMLHttpRequest, args: unknown[]) {
      addresses.set(xhr, String(args[1]));
      Reflect.apply(open, xhr, args);
    },
  });
  prototype.send = new Proxy(prototype.send, {
    apply(send, xhr: XMLHttpRequest, args: unknown[]) {
      Reflect.apply(send, xhr, args);
      const request = announce(site, addresses.get(xhr) ?? "", args[0]);
      if (request !== undefined) copyXhr(request, xhr);
    },
  });
}

function copyXhr(request: number, xhr: XMLHttpRequest): void {
  const done = new AbortController();
  let copied = 0;
  const copy = () => {
    const text = xhr.responseType === "" || xhr.responseType === "text" ? xhr.responseText : "";
    if (text.length <= copied) return;
    emit({ type: "data", request, chunk: text.slice(copied) });
    copied = text.length;
  };
  // Capturing listeners run before the page's own, which may abort the request and so empty its text.
  const options = { capture: true, signal: done.signal };
  xhr.addEventListener("readystatechange", copy, options);
  xhr.addEventListener("progress", copy, options);
  for (const type of ["load", "error", "abort", "timeout"]) {
    const end = () => {
      copy();
      done.abort();
      emit({ type: "end", request, status: xhr.status, closed: type === "load" });
    };
    xhr.addEventListener(type, end, options);
  }
}

function observeSockets(site: Wire): void {
  if (!site.readSocket) return;
  window.WebSocket = new Proxy(window.WebSocket, {
    construct(target, args, newTarget) {
      const socket = Reflect.construct(target, args, newTarget) as WebSocket;
      socket.addEventListener("message", ({ data }) => {
        const items = typeof data === "string" ? site.readSocket?.(data) : undefined;
        if (items?.length) emit({ type: "socket", items });
      });
      return socket;
    },
  });
}
