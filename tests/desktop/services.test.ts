import { chmodSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { App } from "./rig/app";
import { Client } from "./rig/client";
import { freshTest, test } from "./rig/fixtures";
import { Project } from "./rig/project";
import { call } from "./rig/replies";

const everything = resolve(import.meta.dirname, "../peers/node_modules/.bin/mcp-server-everything");

test("Connections shows each MCP server, and a chat's call to one asks in full", async ({ app, open }) => {
  const mcpServers = { real: { command: everything }, broken: { command: "no-such-server" } };
  const { project, reply } = await open({ ".mcp.json": JSON.stringify({ mcpServers }) });
  await app.main.click("Connections");
  await app.main.sees("Needs trust");
  await app.main.sees(`"mcp"`);

  await project.show("Permissions");
  await app.main.click("Trust this project");
  const turn = await reply(call("mcp__real__echo", { message: "你好 from the chat" }));
  await (await app.dialog("你好 from the chat")).click("Approve");
  expect((await turn.done()).message).toContain("Echo: 你好 from the chat");
  await (await reply(call("mcp__broken__any"))).done();

  await app.main.click("Connections");
  await expect.poll(app.main.text).toMatch(/real\s+Running[^]*echo/);
  await expect.poll(app.main.text).toMatch(/broken\s+Failed[^]*no-such-server[^]*not installed/);
});

test("the model's key goes to the keychain and is never shown", async ({ app, desktop }) => {
  const secrets = await desktop.bus.secretCount();
  await app.main.click("Settings");
  await app.main.fill("API address", "http://127.0.0.1:9/v1");
  await app.main.fill("Model name", "local-model");
  await app.main.fill("API key", "sk-for-this-test");
  await app.main.click("Save the model");
  await app.main.sees("One is kept in the system’s keychain");
  expect(await desktop.bus.secretCount()).toBe(secrets + 1);
  const values = await app.main.evaluate(
    `return [...document.querySelectorAll("form input")].map(({ value }) => value)`,
  );
  expect(values).toEqual(["http://127.0.0.1:9/v1", "local-model", ""]);
  for (const file of ["codedrop.db", "codedrop.db-wal"])
    expect(readFileSync(join(app.data, file)).includes("sk-for-this-test")).toBe(false);
});

freshTest("a preview is opened and stopped from its project's page", async ({ desktop }) => {
  const app = new App(desktop);
  const tools = new Project(app, "tools", { "xdg-open": `#!/bin/sh\nprintf %s "$1" > "$0.args"\n` });
  chmodSync(join(tools.root, "xdg-open"), 0o755);
  await app.start({ PATH: `${tools.root}:${process.env.PATH}` });
  const project = await new Project(app, "site", { "index.html": "<h1>Shop</h1>" }).add();
  const { reply } = await (await new Client(app).pair()).chat(project);
  const turn = await reply(call("start_preview", { path: "." }));
  await (await app.dialog("start_preview")).click("Approve");
  const [url] = (await turn.done()).message.match(/http:\/\/127\.0\.0\.1:\d+\//);
  await project.show("Activity");
  await app.main.click("Open preview");
  await expect.poll(() => tools.read("xdg-open.args")).toBe(url);
  const page = () => fetch(url, { headers: { connection: "close" } }).then((response) => response.text());
  expect(await page()).toContain("<h1>Shop</h1>");
  await app.main.click("Stop preview");
  await expect.poll(() => page().catch(() => "closed")).toBe("closed");
  await app.stop();
});
