// Has the `codedrop` at $CODEDROP_BIN do what the conformance suite expects of a client: list the tools of the server
// at the last argument, call each, and sign in when it is asked to.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { signIn } from "./browser.js";

const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const oauth = { clientId: context.client_id, clientSecret: context.client_secret };
const home = mkdtempSync(join(tmpdir(), "conformance-"));
const [data, project] = ["data", "project"].map((name) => join(home, name));
for (const folder of [data, project]) mkdirSync(folder);
writeFileSync(join(data, "mcp.json"), JSON.stringify({ mcpServers: { s: { url: process.argv.at(-1), oauth } } }));
const start = (...args) =>
  spawn(process.env.CODEDROP_BIN, args, { cwd: project, env: { ...process.env, CODEDROP_HOME: data } });

async function login() {
  const child = start("mcp", "login", "s");
  const closed = once(child, "close");
  for await (const line of createInterface({ input: child.stderr })) {
    if (line.startsWith("http")) await signIn(line);
    else console.error(line);
  }
  return (await closed)[0] === 0;
}

let logins = 0;
async function apply(call) {
  const child = start("apply", "--permission-mode", "bypass");
  child.stdin.end(`\`\`\`codedrop\n${call}\n\`\`\``);
  const result = await text(child.stdout);
  console.error(result);
  // A person gives up on a server that refuses each login.
  return result.includes("mcp login") && logins++ < 2 && (await login()) ? apply(call) : result;
}

const listed = await apply("tool: mcp_help\nname: s");
for (const [tool] of listed.matchAll(/^mcp__s__[\w-]+/gm)) {
  await apply(`tool: ${tool}${tool.endsWith("add_numbers") ? "\na: 2\nb: 40" : ""}`);
}
await once(start("mcp", "logout", "s"), "close");
rmSync(home, { recursive: true });
