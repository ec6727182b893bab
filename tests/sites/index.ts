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
import { buffer } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { assets, editorScript } from "./assets";
import { BODIES } from "./bodies";
import { Chats } from "./chats";
import type { Model } from "./model";
import { CLAUDE_RPC, type Action, type PageSetup, type SiteName, type SiteOptions } from "./protocol";
import { Timeline } from "./timeline";
import { chatgpt, chatgptSignedOut, handoff, socketFrame } from "./wires/chatgpt";
import { claude, claudeTimeline } from "./wires/claude";
import { deepseek } from "./wires/deepseek";
import { grok } from "./wires/grok";
import { qwen } from "./wires/qwen";
import { aistudio, doubao, gemini, kimi } from "./wires/undecoded";
import type { Exchange, Piece, Wire } from "./wires/wire";
import { zai } from "./wires/zai";

export { call, gate, type Answer, type Model, type Script } from "./model";
export type { SiteName, SiteOptions } from "./protocol";

const WIRES: Record<SiteName, Wire> = {
  chatgpt,
  "chatgpt-classic": chatgpt,
  "chatgpt-november": chatgpt,
  "chatgpt-signed-out": chatgptSignedOut,
  deepseek,
  "deepseek-redesigned": deepseek,
  claude,
  "claude-october": claudeTimeline,
  qwen,
  zai,
  kimi,
  gemini,
  grok,
  aistudio,
  doubao,
};

const ACTIONS: Action[] = ["send", "edit", "regenerate", "continue", "resume"];

const TOO_MANY_REQUESTS = JSON.stringify({ detail: "Too many requests" });

export interface StandIn {
  host: string;
  port: number;
  /** The address of a new chat. */
  url: string;
  /** Every message that the site has taken from the user or the extension, in order. */
  received: readonly string[];
  /** Those of them that came from a hidden tab. */
  receivedHidden: readonly string[];
  /** The text of the file that came with each message, or nothing. */
  attached: readonly string[];
  /** How often Stop was pressed. */
  readonly stops: number;
  close(): Promise<void>;
}

export async function startSite(name: SiteName, model: Model, options: SiteOptions = {}): Promise<StandIn> {
  const wire = WIRES[name];
  const { script, style, key, cert } = await assets();
  const { chatPath, body = "json", channel, refusals = {} } = wire;
  // A ban or a captcha that the stream can tell is told only there.
  const chats = new Chats(model, (refusal) => refusal === "limit" || !refusals[refusal]);
  const timeline = new Timeline();
  const paths = Object.fromEntries(ACTIONS.map((action) => [action, options.movedApi ? "/moved" : wire.path(action)]));
  const setup = { name, ...options, paths, chatPath, body, channel } as PageSetup;

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, first, second = "", third] = (request.url ?? "").split("/");
    const send = (type: string, body: string) => void response.writeHead(200, { "Content-Type": type }).end(body);
    response.setHeader("Content-Security-Policy", "default-src 'self'");
    if (first === "page.js") return send("text/javascript", `const SETUP = ${JSON.stringify(setup)};\n${script}`);
    if (first === "editor.js") return send("text/javascript", await editorScript(name));
    if (first === "page.css") return send("text/css", style);
    if (first === "state") return send("application/json", JSON.stringify(chats.get(second)));
    if (first === "stop") return send("text/plain", String(chats.stop(second)));
    if (first === "choose") return send("text/plain", String(chats.choose(second, third === "2")));
    if (request.method !== "POST") return send("text/html; charset=utf-8", PAGE);
    if (request.url?.startsWith(`${CLAUDE_RPC}/StreamTimeline`)) return timeline.serve(request, response);

    const ask = BODIES[body].read(await buffer(request));
    const reply = chats.ask(ask);
    if (typeof reply === "string") {
      const own = refusals[reply];
      return void response.writeHead(own ? 200 : 429).end(own ?? TOO_MANY_REQUESTS);
    }
    response.writeHead(200, { "Content-Type": "text/event-stream; charset=utf-8" });
    if (options.handoff) return handOver({ ask, reply }, response);
    if (channel === "timeline") {
      response.end();
      return void stream({ ask, reply }, (frame) => timeline.add(frame));
    }
    const outcome = await stream({ ask, reply }, (piece) => {
      // Splitting the bytes in half cuts through events, and sometimes through a character.
      const bytes = Buffer.from(piece);
      response.write(bytes.subarray(0, bytes.length >> 1));
      response.write(bytes.subarray(bytes.length >> 1));
    });
    if (outcome === "dropped") response.socket?.end();
    else if (!options.keepsOpen) response.end();
  }

  async function stream(exchange: Exchange, write: (piece: Piece) => void) {
    write(wire.start(exchange));
    const outcome = await chats.follow(exchange.reply, (text) => write(wire.piece(text, exchange)));
    if (outcome !== "dropped") write(wire.end(outcome, exchange));
    return outcome;
  }

  /** Answers an ask that came over the socket, with a frame for each line. */
  function respondOnSocket(frame: Buffer, send: (frame: string) => void): void {
    const ask = BODIES[body].read(frame);
    const reply = chats.ask(ask);
    const write = (lines: Piece) =>
      String(lines)
        .trimEnd()
        .split("\n")
        .forEach((line) => send(line));
    if (typeof reply === "string") write(refusals[reply] ?? TOO_MANY_REQUESTS);
    else void stream({ ask, reply }, write);
  }

  /** Every item is sent twice, to every page, among the items of some other chat. */
  async function handOver(exchange: Exchange, response: ServerResponse): Promise<void> {
    const topic = `topic-${exchange.reply.id}`;
    const broadcast = (...frames: string[]) => sockets.clients.forEach((to) => frames.forEach((it) => to.send(it)));
    let items = 0;
    response.end(handoff(topic));
    await stream(exchange, (text) => {
      const frame = socketFrame(topic, ++items, String(text));
      broadcast(frame, socketFrame("another-chat", items, String(wire.piece("noise", exchange))), frame);
    });
    broadcast(socketFrame(topic, ++items));
  }

  // A request that its page abandons is not the stand-in's failure.
  const server = createServer({ key, cert }, (...exchange) => respond(...exchange).catch(() => exchange[1].destroy()));
  const sockets = new WebSocketServer({ server });
  sockets.on("connection", (socket) => {
    socket.on("message", (frame: Buffer) => respondOnSocket(frame, (answer) => socket.send(answer)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    host: wire.host,
    port: (server.address() as AddressInfo).port,
    url: `https://${wire.host}/`,
    received: chats.received,
    receivedHidden: chats.receivedHidden,
    attached: chats.attached,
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
<div id="app"></div><script src="/editor.js"></script><script src="/page.js"></script>`;
