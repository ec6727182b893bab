import { spawn } from "node:child_process";
import { readFileSync, symlinkSync, chmodSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { App } from "./rig/app";
import { freshTest as test } from "./rig/fixtures";
import { Project } from "./rig/project";
import { until } from "./rig/wait";

const peer = (name: string) => resolve(import.meta.dirname, "../peers/mcp", name);

/** Starts a peer that takes lines and gives lines. */
function talkTo(script: string, args: string[] = [], env = {}) {
  const child = spawn(process.execPath, [peer(script), ...args], { env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill());
  const lines: string[] = [];
  createInterface({ input: child.stdout }).on("line", (line) => lines.push(line));
  const hear = (start: string) =>
    until(`${start} from ${script}`, () => {
      const at = lines.findIndex((line) => line.startsWith(start));
      return at >= 0 && lines.splice(at, 1)[0];
    });
  return { hear, say: (line: string) => child.stdin.write(`${line}\n`) };
}

test("the connector is turned on, admits a site, names a dead tunnel and ends from the tray", async ({ desktop }) => {
  const app = new App(desktop);
  const tools = new Project(app, "tools", { "README.md": "" });
  symlinkSync(peer("tunnel.js"), join(tools.root, "cloudflared"));
  const certificate = join(tools.root, "tunnel.pem");
  await app.start({
    PATH: `${tools.root}:${process.env.PATH}`,
    TUNNEL_CERTIFICATE: certificate,
    SSL_CERT_FILE: certificate,
  });
  const project = await new Project(app, "shop", { "a.txt": "one\n" }).add();
  const tunnel = () => Number(readFileSync(`${certificate}.pid`, "utf8"));
  const connectorInTray = async () => (await desktop.tray.labels()).filter((label) => label.includes("Connector"));

  async function connect() {
    await app.main.click("Start cloudflared");
    await app.main.sees("The tunnel works.");
    const url = await app.main.evaluate(`return document.querySelector("main code").textContent`);
    const site = talkTo("client.js", ["2025", JSON.stringify({ url, oauth: true })], {
      NODE_EXTRA_CA_CERTS: certificate,
    });
    const dialog = await app.dialog(JSON.parse(await site.hear('{"code"')).code);
    await dialog.sees("read shop over the internet");
    await dialog.click("Connect");
    await site.hear('{"instructions"');
    await app.main.sees("chat.invalid (sdk-2025)");
    return site;
  }
  const write = JSON.stringify({ order: "call", name: "create_file", arguments: { path: "b.txt", content: "乙\n" } });

  await app.main.click("Connector");
  await app.main.sees("Anybody who knows the tunnel’s address");
  expect(await connectorInTray()).toEqual([]);
  await app.main.click("Turn on");
  await expect.poll(connectorInTray).toEqual(["Connector is on for shop: turn off"]);
  (await connect()).say(write);
  const dialog = await app.dialog("b.txt");
  process.kill(tunnel());
  await app.main.sees("cloudflared has ended");
  await dialog.click("Approve");
  await expect.poll(() => project.read("b.txt")).toBe("乙\n");

  // A second `create_file` would fail, so this is the result of the first.
  const site = await connect();
  site.say(write);
  expect(JSON.parse(await site.hear('{"result"')).result.isError).toBe(false);

  // The SDK gives up after a minute, as the sites do, so the id must come before that.
  const order = (name: string, args: object) => site.say(JSON.stringify({ order: "call", name, arguments: args }));
  const result = async () => JSON.parse(await site.hear('{"result"')).result.content[0].text;
  order("create_file", { path: "slow.txt", content: "丙\n" });
  const waiting = await app.dialog("slow.txt");
  const unfinished = await result();
  expect(unfinished).toContain("still waiting for the user's approval");
  order("await_result", { id: /id: (\w+)/.exec(unfinished)?.[1] });
  await waiting.click("Approve");
  expect([await result(), project.read("slow.txt")]).toEqual([expect.stringContaining("Created slow.txt"), "丙\n"]);

  await app.main.click("Disconnect");
  await expect.poll(app.main.text).not.toContain("chat.invalid");

  await desktop.tray.click("Connector is on");
  await app.main.offers("Turn on");
  await expect.poll(connectorInTray).toEqual([]);
  await expect
    .poll(() => {
      try {
        return process.kill(tunnel(), 0);
      } catch {
        return false;
      }
    })
    .toBe(false);
});

test("Connections signs in to a server, and its tokens go to the keychain", async ({ desktop }) => {
  const server = talkTo("guarded.js");
  const app = new App(desktop);
  const browser = `#!/bin/sh\nexec node -e 'import("${peer("browser.js")}").then((it) => it.signIn(process.argv[1]))' "$1"\n`;
  const tools = new Project(app, "tools", { "xdg-open": browser });
  chmodSync(join(tools.root, "xdg-open"), 0o755);
  await app.start({ PATH: `${tools.root}:${process.env.PATH}` });
  const mcpServers = { tracker: { url: await server.hear("http") } };
  const project = await new Project(app, "shop", { ".mcp.json": JSON.stringify({ mcpServers }) }).add();
  await app.cli("projects", "trust", project.root);
  await app.main.click("Connections");
  await app.main.sees(`"mcp"`);
  const secrets = await desktop.bus.secretCount();
  await app.main.click("Start");
  await app.main.click("Sign in");
  await app.main.sees("whoami");
  expect(await desktop.bus.secretCount()).toBe(secrets + 1);
  await app.main.click("Sign out");
  await expect.poll(() => desktop.bus.secretCount()).toBe(secrets);
});
