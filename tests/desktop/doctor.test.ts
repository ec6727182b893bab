import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Checkup } from "../../ui/src/generated/engine";
import { App } from "./rig/app";
import { Client } from "./rig/client";
import { freshTest as test, withDesktop } from "./rig/fixtures";
import { isOpen, occupyPort, portOf } from "./rig/ports";
import { Project } from "./rig/project";
import { write } from "./rig/replies";

const shown = (app: App) => () =>
  app.main.evaluate(`return [...document.querySelectorAll("[data-finding]")].map((row) => row.dataset.finding)`);

/** The command line's findings, whatever its exit status. */
async function printed(app: App): Promise<string[]> {
  const json = await app.cli("doctor", "--output-format", "json").catch((error) => error.stdout);
  return (JSON.parse(json) as Checkup).checks.map(({ finding }) => finding.code);
}

test("the app and the command line find the same, and neither report nor log holds a secret", async ({ desktop }) => {
  const app = new App(desktop);
  const tools = new Project(app, "tools", { "xdg-open": `#!/bin/sh\nprintf %s "$1" > "$0.args"\n` });
  chmodSync(join(tools.root, "xdg-open"), 0o755);
  await app.start({ PATH: `${tools.root}:${process.env.PATH}` });
  const client = await new Client(app, "0.0.9").pair();
  expect((await client.fetch("projects")).status).toBe(426);
  await app.main.click("Connections");
  await app.main.sees("Extension 0.0.9");
  await app.main.sees("too old for this app");
  await app.main.click("Settings");
  await app.main.fill("API address", "http://127.0.0.1:9/private-path/v1");
  await app.main.fill("Model name", "local-model");
  await app.main.fill("API key", "private-key-1234");
  await app.main.click("Save the model");
  await app.main.sees("One is kept in the system’s keychain");

  await app.main.click("Doctor");
  await app.main.sees("1 check has failed");
  const expected = ["data_usable", "port_serving", "extension_paired", "keychain_open", "tray_available", "model_set"];
  expect(await shown(app)()).toEqual(expect.arrayContaining(expected));
  expect(await printed(app)).toEqual(expect.arrayContaining(expected));

  client.version = "90.0.0";
  const chat = await client.chat(await new Project(app, "shop").add(), "private-request");
  await (await chat.approved("private-reply", write("a.txt", "private-content\n"))).done();
  await app.main.click("Check again");
  await app.main.sees("Nothing has failed");
  await desktop.activate("CodeDrop");
  await app.main.click("Copy report");
  await expect.poll(desktop.clipboard).toContain("local-model at http://127.0.0.1:9, from Settings, with a key");
  await app.main.click("Show logs");
  await expect.poll(() => tools.read("xdg-open.args")).toBe(join(app.data, "logs"));
  const log = readFileSync(join(app.data, "logs/codedrop.log"), "utf8");
  expect(log).toMatch(new RegExp(`listening on port ${app.port}[^]*is paired[^]*version 90.0.0`));
  for (const secret of ["private-", client.token.split(".")[1], desktop.home])
    expect(log + (await desktop.clipboard())).not.toContain(secret);

  await desktop.bus.lockKeyring();
  await app.main.click("Check again");
  await expect.poll(shown(app)).toContain("keychain_locked");
  expect(await printed(app)).toContain("keychain_locked");
  await app.stop();
  await expect.poll(() => isOpen(app.port)).toBe(false);
  expect(await printed(app)).toEqual(expect.arrayContaining(["port_free", "extension_paired"]));
});

test("a desktop with no tray or keychain, and a taken port, are each told apart", () =>
  withDesktop(
    async (desktop) => {
      const [app, squatter] = [new App(desktop), await occupyPort()];
      squatter.on("connection", (socket) => socket.destroy()).unref();
      app.port = portOf(squatter);
      await app.start();
      await app.main.click("Doctor");
      const expected = expect.arrayContaining(["port_foreign", "keychain_absent", "tray_no_host"]);
      await expect.poll(shown(app)).toEqual(expected);
      expect(await printed(app)).toEqual(expected);
      squatter.close();
    },
    { keyring: false, tray: false },
  ));

test("an appindicator library that cannot be loaded is named", async ({ desktop }) => {
  const app = new App(desktop);
  const names = ["libayatana-appindicator3", "libappindicator3"].flatMap((name) => [`${name}.so`, `${name}.so.1`]);
  const broken = new Project(app, "lib", Object.fromEntries(names.map((name) => [name, "not a library"])));
  await app.start({ LD_LIBRARY_PATH: broken.root });
  await app.main.click("Doctor");
  await expect.poll(shown(app)).toContain("tray_no_library");
});

test("a keychain that has stopped answering does not hold up the checks", async ({ desktop }) => {
  process.kill(await desktop.bus.processOf("org.freedesktop.secrets"), "SIGSTOP");
  const app = new App(desktop);
  app.port = 0;
  expect(await printed(app)).toContain("keychain_silent");
});
