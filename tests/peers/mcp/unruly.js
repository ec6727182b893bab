// An MCP server that misbehaves on demand. Its argument says how it starts; its tools say what it does next.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const note = (line) => appendFileSync("server.log", `${line}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (text) => ({ content: [{ type: "text", text }] });
const forEver = () => setInterval(() => {}, 60_000);

const calls = {
  echo: (given) => text(JSON.stringify(given)),
  variable: ({ name }) => text(process.env[name] ?? "unset"),
  fail: () => ({ ...text("no such city"), isError: true }),
  large: () => text("行\n".repeat(100_000)),
  hang: () => undefined,
  babble: () => void console.log("<html>not a message</html>"),
  crash() {
    console.error("panic: out of cheese");
    process.exit(3);
  },
  grow() {
    calls["新.tool"] = () => text("grown");
    send({ method: "notifications/tools/list_changed" });
    return text("growing");
  },
  // The child holds a connection for as long as it lives.
  spawn({ port }) {
    const script = `require("net").connect(${Number(port)}, "127.0.0.1").resume()`;
    spawn(process.execPath, ["-e", script], { stdio: "ignore" });
    return text("spawned");
  },
};

const properties = {
  count: { type: "integer" },
  dryRun: { type: "boolean" },
  zip: { type: "string" },
  body: { type: "string" },
  tags: { type: "array" },
  filter: { type: "object" },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "unruly", version: "1" },
  }),
  // The second page names itself as the next.
  "tools/list"({ cursor }) {
    const tools = Object.keys(calls).map((name) => ({ name, inputSchema: { type: "object", properties } }));
    return { tools: cursor ? tools.slice(2) : tools.slice(0, 2), nextCursor: "second" };
  },
  "tools/call"({ name, arguments: given }) {
    note(`call ${name}`);
    return calls[name](given);
  },
  "notifications/cancelled": () => note("cancelled"),
};

const starts = {
  hang: forEver,
  crash() {
    console.error(`the key ${process.env.KEY} is not valid`);
    process.exit(7);
  },
  async flood() {
    if (process.env.HELD_PORT) await once(connect(process.env.HELD_PORT, "127.0.0.1"), "connect");
    process.stdout.on("error", () => {});
    process.stdout.write("rubbish\n".repeat(200_000));
    forEver();
  },
  async serve() {
    console.log("Listening, with a banner where none belongs");
    console.error("warning: standard error is no failure");
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, method, params } = JSON.parse(line);
      const result = methods[method]?.(params ?? {});
      if (result) send({ id, result });
    }
  },
};

note("start");
await starts[process.argv[2]]();
