/**
 * Stand-ins for the chat sites, with a scripted model.
 *
 * Each is served over TLS on loopback, and `launchChromium` maps the real host name to it, so the extension that
 * is tested is the one that ships. Their markup and streams follow public descriptions of the sites, not the sites.
 *
 * ```ts
 * const site = await startSite("deepseek", [call("read_file", { path: "a.txt" }), "It says hello."]);
 * // … drive the browser …
 * expect(site.received[1]).toContain("[Tool Result]");
 * await site.close();
 * ```
 */
import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { assets } from "./assets";
import { Chats } from "./chats";
import type { Model } from "./model";
import type { Action, Ask, Message, PageSetup, SiteName, SiteOptions } from "./protocol";
import { chatgpt, handoff, socketFrame } from "./wires/chatgpt";
import { claude } from "./wires/claude";
import { deepseek } from "./wires/deepseek";
import { qwen } from "./wires/qwen";
import type { Wire } from "./wires/wire";

export { call, gate, type Answer, type Model, type Script } from "./model";
export type { SiteName, SiteOptions } from "./protocol";

const WIRES: Record<SiteName, Wire> = {
  chatgpt,
  "chatgpt-classic": chatgpt,
  deepseek,
  "deepseek-redesigned": deepseek,
  claude,
  qwen,
};

const ACTIONS: Action[] = ["send", "edit", "regenerate", "continue", "resume"];

export interface StandIn {
  host: string;
  port: number;
  /** The address of a new chat. */
  url: string;
  /** Every message that the site has taken from the user or the extension, in order. */
  received: readonly string[];
  /** Those of them that came from a hidden tab. */
  receivedHidden: readonly string[];
  /** How often Stop was pressed. */
  readonly stops: number;
  close(): Promise<void>;
}

export async function startSite(name: SiteName, model: Model, options: SiteOptions = {}): Promise<StandIn> {
  const wire = WIRES[name];
  const { script, style, key, cert } = await assets();
  const chats = new Chats(model);
  const paths = Object.fromEntries(ACTIONS.map((action) => [action, options.movedApi ? "/moved" : wire.path(action)]));
  const setup = { name, ...options, paths, chatPath: wire.chatPath } as PageSetup;

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, first, second = ""] = (request.url ?? "").split("/");
    const send = (type: string, body: string) => void response.writeHead(200, { "Content-Type": type }).end(body);
    response.setHeader("Content-Security-Policy", "default-src 'self'");
    if (first === "page.js") return send("text/javascript", `const SETUP = ${JSON.stringify(setup)};\n${script}`);
    if (first === "page.css") return send("text/css", style);
    if (first === "state") return send("application/json", JSON.stringify(chats.get(second)));
    if (first === "stop") return send("text/plain", String(chats.stop(second)));
    if (request.method !== "POST") return send("text/html; charset=utf-8", PAGE);

    const ask = (await json(request)) as Ask;
    const reply = chats.ask(ask);
    if (!reply) return void response.writeHead(wire.limit.status).end(wire.limit.body);
    response.writeHead(200, { "Content-Type": "text/event-stream; charset=utf-8" });
    if (options.handoff) return handOver(ask, reply, response);
    const outcome = await stream(ask, reply, (text) => {
      // Splitting the bytes in half cuts through events, and sometimes through a character.
      const bytes = Buffer.from(text);
      response.write(bytes.subarray(0, bytes.length >> 1));
      response.write(bytes.subarray(bytes.length >> 1));
    });
    if (outcome === "dropped") response.socket?.end();
    else response.end();
  }

  async function stream(ask: Ask, reply: Message, write: (text: string) => void) {
    write(wire.start(ask.chat_session_id, ask.prompt ?? "", reply));
    const outcome = await chats.follow(reply, (text) => write(wire.piece(text)));
    if (outcome !== "dropped") write(wire.end(outcome));
    return outcome;
  }

  /** Every item is sent twice, to every page, among the items of some other chat. */
  async function handOver(ask: Ask, reply: Message, response: ServerResponse): Promise<void> {
    const topic = `topic-${reply.id}`;
    const broadcast = (...frames: string[]) => sockets.clients.forEach((to) => frames.forEach((it) => to.send(it)));
    let items = 0;
    response.end(handoff(topic));
    await stream(ask, reply, (text) => {
      const frame = socketFrame(topic, ++items, text);
      broadcast(frame, socketFrame("another-chat", items, wire.piece("noise")), frame);
    });
    broadcast(socketFrame(topic, ++items));
  }

  // A request that its page abandons is not the stand-in's failure.
  const server = createServer({ key, cert }, (...exchange) => respond(...exchange).catch(() => exchange[1].destroy()));
  const sockets = new WebSocketServer({ server });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    host: wire.host,
    port: (server.address() as AddressInfo).port,
    url: `https://${wire.host}/`,
    received: chats.received,
    receivedHidden: chats.receivedHidden,
    get stops() {
      return chats.stops;
    },
    async close() {
      sockets.clients.forEach((socket) => socket.terminate());
      server.close().closeAllConnections();
    },
  };
}

const PAGE = `<!doctype html><title>Stand-in</title><link rel="stylesheet" href="/page.css">
<div id="app"></div><script src="/page.js"></script>`;
