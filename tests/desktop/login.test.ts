import { copyFileSync, existsSync, linkSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { App, appBinary, isRunning } from "./rig/app";
import type { Desktop } from "./rig/desktop";
import { freshTest as test, withDesktop } from "./rig/fixtures";
import { freePort, isOpen } from "./rig/ports";
import { until } from "./rig/wait";

const appProcess = (desktop: Desktop) =>
  until("the app", () => desktop.bus.processOf("app.codedrop.desktop.SingleInstance"));

const hasWebView = (desktop: Desktop, pid: number) =>
  desktop.run("pgrep", "--parent", String(pid), "WebKit").then(Boolean, () => false);

test("the entry for login is off at first, and starts the app in the tray from an awkward path", async ({
  desktop,
}) => {
  const folder = join(desktop.home, `我的 "apps" $HOME`);
  mkdirSync(folder);
  const binary = join(folder, "codedrop-desktop");
  try {
    linkSync(appBinary, binary);
  } catch {
    copyFileSync(appBinary, binary);
  }
  const entry = join(desktop.home, ".config/autostart/CodeDrop.desktop");
  const app = await new App(desktop, binary).start();
  await app.main.click("Settings");
  expect([await app.main.isTicked("Start at login"), existsSync(entry)]).toEqual([false, false]);
  await app.main.click("Start at login");
  await expect.poll(() => app.main.isTicked("Start at login")).toBe(true);
  await app.stop();

  // GLib reads the entry here as it does at a login.
  await desktop.spawn("gio", ["launch", entry], { CODEDROP_HOME: app.data, CODEDROP_PORT: String(app.port) });
  const pid = await appProcess(desktop);
  expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).toBe(`${binary}\0--hidden\0`);
  await expect.poll(desktop.tray.labels).toContain(`Bridge is on (port ${app.port})`);
  await desktop.run(appBinary, "--hidden");
  expect([await isOpen(app.port), await hasWebView(desktop, pid)]).toEqual([true, false]);
  await desktop.tray.click("Open CodeDrop");
  await desktop.window("CodeDrop");
  await until("the web view", () => hasWebView(desktop, pid));
  await desktop.tray.click("Quit");
  await until("the app to end", () => !isRunning(pid));

  await app.start();
  await app.main.click("Settings");
  await expect.poll(() => app.main.isTicked("Start at login")).toBe(true);
  await app.main.click("Start at login");
  await expect.poll(() => app.main.isTicked("Start at login")).toBe(false);
  expect(existsSync(entry)).toBe(false);
});

test("with no tray, --hidden opens the window after all", () =>
  withDesktop(
    async (desktop) => {
      await desktop.spawn(appBinary, ["--hidden"], { CODEDROP_PORT: String(await freePort()) });
      await expect.poll(desktop.activeTitle).toBe("CodeDrop");
    },
    { keyring: false, tray: false },
  ));

test("--version needs no display, and names the command line's version", async ({ desktop }) => {
  const [, version] = (await new App(desktop).cli("--version")).split(" ");
  expect(await desktop.run("env", "-u", "DISPLAY", appBinary, "--version")).toBe(`codedrop-desktop ${version}`);
});
