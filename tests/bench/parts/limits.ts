import { ok } from "node:assert";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { Readable, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as pause } from "node:timers/promises";
import { call, edit, write } from "../../desktop/rig/replies";
import { largeJobs } from "../rig/large-jobs";
import { greeting, line } from "../rig/mcp";
import { acceptEdits, cliBinary, Place } from "../rig/place";
import { peak } from "../rig/proc";
import { launch, metered, peakIn } from "../rig/program";
import { bounded, growth, number, type Ending } from "../rig/report";
import { interleave } from "../rig/sampling";
import { source } from "../rig/source";

type Input = Iterable<string | Buffer>;

const most = { ms: 1000, mib: 128 };
const maxGrowth = 15;
const tooLarge = /\d+ MB|too (large|long)/i;

function* gigabyte(start = "", piece = Buffer.alloc(1e6, "x"), end = ""): Input {
  yield start;
  for (let sent = 0; sent < 1e9; sent += piece.length) yield piece;
  yield end;
}

/** Sends `input` until `refusal` is heard. A program that takes it all gets ten more seconds. */
async function feed(input: Input, to: Writable, from: Readable[], refusal: RegExp, close: boolean) {
  const [start, stream, over] = [performance.now(), Readable.from(input), new AbortController()];
  let heard = "";
  stream.pipe(to, { end: close });
  await new Promise<unknown>((resolve) => {
    for (const each of from) each.on("data", (text) => refusal.test((heard += text)) && resolve(true));
    void Promise.all(from.map((each) => new Promise((closed) => each.on("close", closed)))).then(resolve);
    stream.on("end", () => void pause(10_000, null, over).then(resolve, resolve));
  });
  const [ms, right] = [performance.now() - start, refusal.test(heard)];
  over.abort();
  stream.destroy();
  to.destroy();
  if (!right && heard) console.error(`  It said: ${heard.slice(-300)}`);
  return { ms, right, outcome: right ? "Refused" : "Not refused" };
}

async function piped(place: Place, args: string[], input: Input, refusal = tooLarge): Promise<Ending> {
  const { child, ended, errors } = launch(metered([cliBinary, ...args]), place.setting);
  // An MCP server would take the end of its input for the client's leaving.
  const fed = await feed(input, child.stdin, [child.stdout, child.stderr], refusal, args[0] !== "mcp");
  await ended;
  return { ...fed, mib: peakIn(errors()) };
}

async function posted(place: Place, length: string, body: Input): Promise<Ending> {
  const { server, bridge } = await place.serve();
  const head = [
    `POST /v1/conversations/${await bridge.converse()}/turns HTTP/1.1`,
    `Host: 127.0.0.1:${bridge.port}`,
    `Authorization: Bearer ${bridge.token}`,
    "Content-Type: application/json",
    length,
  ];
  const socket = connect(bridge.port, "127.0.0.1");
  await once(socket, "connect");
  // A server that refuses hangs up on the rest, and Node then drops the answer unread.
  let hungUp = false;
  socket.on("error", () => (hungUp = true)).write(`${head.join("\r\n")}\r\n\r\n`);
  const fed = await feed(body, socket, [socket], /^HTTP\/1.1 413/, false);
  await bridge.json("health");
  const ending = { ...fed, mib: peak(server.pid) };
  return hungUp && !fed.right ? { ...ending, right: true, outcome: "Connection closed" } : ending;
}

export default async function* () {
  for (const { work, size, unit, run } of largeJobs) {
    const samples = await interleave(
      3,
      () => run(size),
      () => run(10 * size),
    );
    yield growth(work, `${number(size)} → ${number(10 * size)} ${unit}`, samples, maxGrowth);
  }

  const place = new Place();
  const [apply, mcp] = [
    ["apply", ...acceptEdits],
    ["mcp", ...acceptEdits],
  ];
  const large = { path: "large.ts", content: source(9e6) };
  const body = Buffer.from(JSON.stringify({ reply_id: "1", source: "stream", text: write(large.path, large.content) }));
  yield bounded("A reply of 9 MB, by HTTP", await posted(place, `Content-Length: ${body.length}`, [body]), most);
  const unannounced = await posted(place, "Transfer-Encoding: chunked", gigabyte(`${(1e9).toString(16)}\r\n`));
  yield bounded("A body of 1 GB with no stated length, by HTTP", unannounced, most);
  yield bounded("A reply of 1 GB, to `apply`", await piped(place, apply, gigabyte()), most);

  const opening =
    line({ id: 1, method: "initialize", params: greeting }) + line({ method: "notifications/initialized" });
  const request = line({ id: 2, method: "tools/call", params: { name: "write_file", arguments: large } });
  yield bounded("A call of 9 MB, over MCP stdio", await piped(place, mcp, [opening, request]), most);
  yield bounded("A line of 1 GB with no end, over MCP stdio", await piped(place, mcp, gigabyte(opening)), most);

  const calls = call("list_dir").repeat(200_000);
  yield bounded("A reply of 200,000 calls", await piped(place, apply, [calls], /the limit is 200/), most);
  yield bounded("A pipe of 1 GB, to `-p`", await piped(place, ["-p", "Review this"], gigabyte()), most);

  const [path, last] = ["huge.ts", "// The very last line"];
  await pipeline(gigabyte("", Buffer.from(source(1e6)), `${last}\n`), createWriteStream(join(place.root, path)));
  yield bounded("An edit of a 1 GB file", await piped(place, apply, [edit(path, last, "// End")]), most);
  const looks = [call("read_file", { path, start_line: 1e7 + 1 }), call("search_files", { pattern: "very last" })];
  const run = await place.apply(looks.join("\n"));
  ok(run.output.split(last).length === 3, `The last line was not both read and found: ${run.output}`);
  const streamed = { ...run, outcome: "Streamed", right: true };
  yield bounded("Reading that file's last line, and searching it", streamed, { mib: most.mib });
}
