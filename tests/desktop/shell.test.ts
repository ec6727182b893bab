import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { App, appBinary, isRunning } from "./rig/app";
import { Client } from "./rig/client";
import { freshTest as test, withDesktop } from "./rig/fixtures";
import { freePort, isOpen, occupyPort, portOf } from "./rig/ports";
import { Project } from "./rig/project";
import { command, write } from "./rig/replies";
import { until } from "./rig/wait";

const ticks = (app: App) => app.main.evaluate(`return document.querySelectorAll("[aria-label=Done]").length`);

async function connected(app: App) {
  const client = await new Client(app).pair();
  return { client, ...(await client.chat(await new Project(app, "shop").add())) };
}

test("a first run ticks its steps as a folder is picked and a browser connects", async ({ app, desktop }) => {
  const project = new Project(app, "my shop");
  await app.main.sees("Welcome to CodeDrop");
  expect(await ticks(app)).toBe(0);
  await app.main.click("Choose a folder…");
  await desktop.pickFolder("Choose a project folder", project.root, "Return");
  await expect.poll(() => ticks(app)).toBe(1);
  await app.main.click("Trust…");
  await app.main.click("Trust this project");
  await expect.poll(app.main.text).not.toMatch(/trust my shop/i);

  const client = await new Client(app).pair("Connect", () => expect.poll(() => ticks(app)).toBe(2));
  await expect.poll(() => ticks(app)).toBe(3);
  expect((await client.json("projects")).projects).toMatchObject([{ name: "my shop" }]);
  await app.main.click("Open my shop");
  await app.main.sees(project.root);
});

test("All set is said only while Agent send would work", async ({ app, desktop }) => {
  const { main } = app;
  const client = await new Client(app).pair();
  await new Project(app, "shop").add();
  await main.sees("All set");

  await desktop.tray.click("Bridge is on");
  await main.sees("Turn the bridge on first");
  expect(await main.text()).not.toContain("All set");
  await desktop.tray.click("Bridge is off");
  await main.sees("All set");

  await new Project(app, "another").add();
  await main.sees("choose the project beside Agent send");

  client.version = "0.0.9";
  await client.fetch("projects");
  await main.sees("The extension is too old");
  expect(await main.text()).not.toContain("press Agent send");
});

test("Try it sends the labelled sample through the dialog and into the backups", async ({ app }) => {
  await app.main.click("Try it");
  await (await app.dialog("A bundled sample reply, not a real chat")).click("Approve");
  await app.main.click("History");
  await expect.poll(() => app.main.canClick("Undo…")).toBe(true);
});

test("the tray lists what waits, and its switch closes the port and rejects that", async ({
  app,
  desktop: { tray },
}) => {
  const { project, reply } = await connected(app);
  await expect.poll(tray.labels).toEqual([`Bridge is on (port ${app.port})`, "Open CodeDrop", "Quit CodeDrop"]);
  const icon = () => tray.icon();
  const onIcon = await until("the icon", icon);
  const turn = await reply(write("a.txt", "a\n"));
  await expect.poll(tray.labels).toContain("ChatGPT asks in shop: a.txt");
  await expect.poll(() => tray.notifications.at(-1)?.title).toBe("ChatGPT asks in shop");
  const waitingIcon = await until("the waiting icon", async () => [await icon()].find((shown) => shown !== onIcon));

  await tray.click("Bridge is on");
  await expect.poll(() => isOpen(app.port)).toBe(false);
  await expect.poll(tray.labels).toEqual(["Bridge is off", "Open CodeDrop", "Quit CodeDrop"]);
  await until("the off icon", async () => ![onIcon, waitingIcon].includes(await icon()));
  await app.main.sees("Bridge is off");

  await app.main.click("Bridge");
  expect(await turn.statuses()).toEqual(["denied"]);
  expect(project.read("a.txt")).toBeUndefined();

  await tray.click("Quit");
  await app.exited();
});

test("the token is in the keyring and survives a restart, as does a waiting question", async ({ app, desktop }) => {
  const { client, project, reply, approved } = await connected(app);
  expect(await desktop.bus.secretCount()).toBeGreaterThan(0);
  await (await approved("A server.", command("echo $$ > pid; sleep 500", { background: true }))).done();
  await expect.poll(() => project.read("pid")).toMatch(/\d+\n/);
  const turn = await reply("Before the restart.", write("a.txt", "a\n"));
  await app.dialog("Before the restart.");

  await app.stop();
  await expect.poll(() => isRunning(Number(project.read("pid")))).toBe(false);
  const stored = readdirSync(app.data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(stored.length).toBeGreaterThan(0);
  expect(stored.filter((file) => readFileSync(join(file.parentPath, file.name)).includes(client.token))).toEqual([]);

  await app.start();
  await (await app.dialog("Before the restart.")).click("Approve");
  expect(await turn.statuses()).toEqual(["ok"]);

  await app.main.click("Connections");
  await app.main.click("Disconnect…");
  await app.main.click("Disconnect");
  await app.main.sees("No browser is connected");
  expect((await client.fetch("projects")).status).toBe(401);
});

test("with no tray or keyring nothing is lost, and a second launch brings the window back", () =>
  withDesktop(
    async (desktop) => {
      const app = await new App(desktop).start();
      const client = await new Client(app).pair();
      await app.main.click("Connections");
      await app.main.sees("No keychain was available");

      await desktop.activate("CodeDrop");
      await desktop.press("alt+F4");
      await expect.poll(desktop.activeTitle).toBe("");
      expect((await client.fetch("projects")).status).toBe(200);

      await desktop.run(appBinary);
      await expect.poll(desktop.activeTitle).toBe("CodeDrop");
      expect(isRunning(app.pid)).toBe(true);
    },
    { keyring: false, tray: false },
  ));

test("a taken port is explained, and another can be set", async ({ desktop }) => {
  const [app, squatter] = [new App(desktop), await occupyPort()];
  app.port = portOf(squatter);
  await app.start();
  await app.main.sees("Another program has the bridge’s port");
  await app.main.click("Change the port");
  await once(squatter.close(), "close");
  await app.main.click("Try again");
  await app.main.sees(`127.0.0.1:${app.port}`);

  async function setPort(port: number) {
    await desktop.activate("CodeDrop");
    await app.main.fill("Port", String(port));
    await desktop.press("Tab");
    return port;
  }
  await setPort(80_000);
  await app.main.sees("Type a whole number from 1024 to 65535");
  const saved = await setPort(await freePort());
  await expect
    .poll(() => app.main.evaluate(`return __TAURI_INTERNALS__.invoke("preferences")`))
    .toMatchObject({ port: saved });

  await app.stop();
  await app.start({ CODEDROP_PORT: undefined });
  await app.main.sees(`127.0.0.1:${saved}`);
  await app.main.click("Settings");
  const moved = await setPort(await freePort());
  await app.main.sees(`127.0.0.1:${moved}`);
  expect([await isOpen(saved), await isOpen(moved)]).toEqual([false, true]);
});

test("the language follows the system until one is chosen", async ({ desktop }) => {
  const app = await new App(desktop).start({ LANGUAGE: "zh_CN" });
  await app.main.sees("欢迎使用 CodeDrop");
  await expect.poll(desktop.tray.labels).toContain("退出 CodeDrop");
  await app.main.click("试一试");
  await app.dialog("内置示例回复");
  await expect.poll(() => desktop.tray.notifications.at(-1)?.body).toContain("答复之前");

  await app.main.click("设置");
  await app.main.choose("语言", "en");
  await app.main.sees("Storage");
  await app.dialog("A bundled sample reply");
  await expect.poll(desktop.tray.labels).toContain("Quit CodeDrop");
});

test("data that cannot be opened is reported in a message box", async ({ desktop }) => {
  const notAFolder = join(desktop.home, "file");
  writeFileSync(notAFolder, "");
  const exited = once(await desktop.spawn(appBinary, [], { CODEDROP_HOME: notAFolder }), "exit");
  await desktop.activate("CodeDrop cannot start");
  await desktop.press("Escape");
  expect(await exited).toEqual([1, null]);
});
