/**
 * Watches the page's requests and sockets from its own world. It never alters, delays or makes one.
 *
 * It knows nothing of any site: it says what is sent, and copies a response if the content script asks for it.
 */
import { emit, type Body, type Signal } from "./signal";

/** A larger body is an upload, not a message. */
const MAX_BODY_BYTES = 8 * 1024 * 1024;

/** A body that takes longer to read is being streamed, and may never end. */
const BODY_TIMEOUT_MS = 2000;

let requests = 0;
/** Settles once all that has been sent is announced. A reply on a channel must not overtake its own ask. */
let announced: Promise<unknown> = Promise.resolve();

export function observe(): void {
  observeFetch();
  observeXhr();
  observeSockets();
}

/** Says what is being sent, at once where it can be read at once. Gives whether the response is asked for. */
function announce(address: string, payload: unknown, request?: number): boolean | Promise<boolean> {
  if (!URL.canParse(address, document.baseURI)) return false;
  const url = new URL(address, document.baseURI).href;
  const tell = (body: Body) => emit({ type: "sent", request, url, body });
  const body = bodyOf(payload);
  if (!(body instanceof Promise)) return tell(body);
  const wanted = body.then(tell, () => tell(""));
  const timeout = new Promise((resolve) => setTimeout(resolve, BODY_TIMEOUT_MS));
  announced = Promise.all([announced, Promise.race([wanted, timeout])]).then(() => undefined);
  return wanted;
}

function bodyOf(payload: unknown): Body | Promise<Body> {
  if (typeof payload === "string" || payload instanceof URLSearchParams) return String(payload);
  if (payload instanceof FormData) return [...payload.values()].filter((value) => typeof value === "string");
  if (payload instanceof Request) return payload.arrayBuffer().then(bodyOf);
  if (payload instanceof Blob) return payload.size > MAX_BODY_BYTES ? "" : payload.arrayBuffer().then(bodyOf);
  const view = payload instanceof ArrayBuffer ? new Uint8Array(payload) : payload;
  if (!ArrayBuffer.isView(view) || view.byteLength > MAX_BODY_BYTES) return "";
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
}

function sendsBody(method: unknown): boolean {
  return !/^(GET|HEAD)$/i.test(String(method));
}

function observeFetch(): void {
  window.fetch = new Proxy(window.fetch, {
    apply(original, self, args: Parameters<typeof fetch>) {
      const [input, init] = args;
      const given = input instanceof Request ? input : undefined;
      if (!sendsBody(init?.method ?? given?.method ?? "GET")) return Reflect.apply(original, self, args);
      // Fetching uses up a request's body, so the copy is taken first.
      const payload = init?.body ?? (given && unusedCopy(given));
      const response = Reflect.apply(original, self, args);
      const request = ++requests;
      const wanted = announce(given?.url ?? String(input), payload, request);
      if (wanted) void copyResponse(request, response, wanted);
      return response;
    },
  });
}

function unusedCopy(request: Request): Request | undefined {
  return request.bodyUsed || request.body?.locked ? undefined : request.clone();
}

async function copyResponse(
  request: number,
  pending: Promise<Response>,
  wanted: true | Promise<boolean>,
): Promise<void> {
  let copy: Response | undefined;
  let closed = false;
  try {
    // This is the first to await the response, so the copy is taken before the page reads the body.
    copy = (await pending).clone();
    if (!(await wanted)) return void copy.body?.cancel().catch(() => undefined);
    const write = async (chunk: Uint8Array) => {
      await announced;
      emit({ type: "data", request, chunk });
    };
    await copy.body?.pipeTo(new WritableStream({ write }));
    closed = true;
  } catch {
    if (!(await wanted)) return;
  }
  emit({ type: "end", request, status: copy?.status ?? 0, closed, retryAfter: copy?.headers.get("Retry-After") });
}

function observeXhr(): void {
  const addresses = new WeakMap<XMLHttpRequest, string | undefined>();
  const prototype: Record<"open" | "send", (...args: never[]) => void> = XMLHttpRequest.prototype;
  prototype.open = new Proxy(prototype.open, {
    apply(open, xhr: XMLHttpRequest, args: unknown[]) {
      Reflect.apply(open, xhr, args);
      addresses.set(xhr, sendsBody(args[0]) ? String(args[1]) : undefined);
    },
  });
  prototype.send = new Proxy(prototype.send, {
    apply(send, xhr: XMLHttpRequest, args: unknown[]) {
      Reflect.apply(send, xhr, args);
      const address = addresses.get(xhr);
      if (address === undefined) return;
      const request = ++requests;
      const wanted = announce(address, args[0], request);
      if (wanted) copyXhr(request, xhr, Promise.resolve(wanted));
    },
  });
}

function copyXhr(request: number, xhr: XMLHttpRequest, wanted: Promise<boolean>): void {
  const tell = (signal: Signal) => void wanted.then((isWanted) => isWanted && emit(signal));
  const done = new AbortController();
  let copied = 0;
  const copy = () => {
    const text = xhr.responseType === "" || xhr.responseType === "text" ? xhr.responseText : "";
    if (text.length <= copied) return;
    tell({ type: "data", request, chunk: text.slice(copied) });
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
      const retryAfter = xhr.status >= 400 ? xhr.getResponseHeader("Retry-After") : null;
      tell({ type: "end", request, status: xhr.status, closed: type === "load", retryAfter });
    };
    xhr.addEventListener(type, end, options);
  }
}

function observeSockets(): void {
  WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
    apply(send, socket: WebSocket, args: unknown[]) {
      Reflect.apply(send, socket, args);
      void announce(socket.url, args[0]);
    },
  });
  window.WebSocket = new Proxy(window.WebSocket, {
    construct(target, args, newTarget) {
      const socket = Reflect.construct(target, args, newTarget) as WebSocket;
      socket.addEventListener("message", ({ data }) => {
        if (typeof data === "string") emit({ type: "frame", url: socket.url, text: data });
      });
      return socket;
    },
  });
}
