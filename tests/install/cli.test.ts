import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { bridgeBinary } from "../browser/bridge";
import { edit } from "../desktop/rig/replies";

const [before, after] = ["# 问候\r\nhello\r\n", "# 问候\r\ngoodbye\r\n"];
const change = { path: "a.txt", search: "hello", replace: "goodbye" };
const acceptEdits = "--permission-mode=acceptEdits";

/** A project with one file, and a user who has never run CodeDrop. */
function newUser() {
  const home = mkdtempSync(join(tmpdir(), "codedrop-user-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const cwd = join(home, "项目");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "a.txt"), before);
  const env: NodeJS.ProcessEnv = { HOME: home, PATH: process.env.PATH };
  async function codedrop(args: string[], input = ""): Promise<string> {
    const running = promisify(execFile)(bridgeBinary(), args, { cwd, env });
    running.child.stdin?.end(input);
    return (await running).stdout;
  }
  return { cwd, env, codedrop, file: () => readFileSync(join(cwd, "a.txt"), "utf8") };
}

test("apply changes a file, and undo takes that back", async () => {
  const { codedrop, file } = newUser();
  await codedrop(["apply", acceptEdits], edit(change.path, change.search, change.replace));
  expect(file()).toBe(after);
  await codedrop(["undo"]);
  expect(file()).toBe(before);
});

test("mcp serves the official client", async () => {
  const { cwd, env, file } = newUser();
  const entry = JSON.stringify({ command: bridgeBinary(), args: ["mcp", acceptEdits] });
  const script = resolve(import.meta.dirname, "../peers/mcp/client.js");
  const client = spawn(process.execPath, [script, "2025", entry], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(client, "exit");
  client.stdin.write(`${JSON.stringify({ order: "call", name: "edit_file", arguments: change })}\n`);
  for await (const line of createInterface({ input: client.stdout })) if ("result" in JSON.parse(line)) break;
  client.stdin.end();
  await exited;
  expect(file()).toBe(after);
});

test("-p carries out what a model asks for", async () => {
  const { env, codedrop, file } = newUser();
  const call = { index: 0, id: "call0", function: { name: "edit_file", arguments: JSON.stringify(change) } };
  const deltas = [{ tool_calls: [call] }, { content: "It says goodbye now." }];
  const requests: string[] = [];
  const api = createServer(async (request, response) => {
    const delta = deltas[requests.push(await text(request)) - 1];
    response.setHeader("Content-Type", "text/event-stream");
    response.end(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: "stop" }] })}\n\n`);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void api.close());
  await once(api, "listening");
  env.OPENAI_BASE_URL = `http://127.0.0.1:${(api.address() as AddressInfo).port}/v1`;
  env.OPENAI_MODEL = "stand-in";

  const answer = await codedrop(["-p", "Take leave.", acceptEdits, "--output-format=json"]);
  expect(JSON.parse(answer)).toMatchObject({ result: "It says goodbye now.", files_modified: ["a.txt"] });
  expect(requests).toEqual([expect.stringContaining("Take leave."), expect.stringContaining(`"role":"tool"`)]);
  expect(file()).toBe(after);
});
