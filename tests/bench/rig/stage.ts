import { deepStrictEqual } from "node:assert";
import { App, appBinary, isRunning } from "../../desktop/rig/app";
import { Desktop } from "../../desktop/rig/desktop";
import { until } from "../../desktop/rig/wait";
import { scratch } from "./cache";
import { atEnd } from "./ending";

/** The app under WebDriver, with its main window open, on a desktop of its own. */
export async function openApp(env: NodeJS.ProcessEnv = {}): Promise<App> {
  // The desktop makes its home in the temporary folder, which may be in memory.
  const { TMPDIR = "/tmp" } = process.env;
  process.env.TMPDIR = scratch();
  const desktop = new Desktop();
  process.env.TMPDIR = TMPDIR;
  atEnd(() => desktop.stop());
  return new App(await desktop.start({ pixels: true })).start(env);
}

/** Starts the app, once stopped, as a login does: in the tray, with no window and no WebDriver. */
export async function startHidden({ desktop, data, port }: App) {
  const { pid = 0 } = await desktop.spawn(appBinary, ["--hidden"], { CODEDROP_HOME: data, CODEDROP_PORT: `${port}` });
  await until("the bridge", async () => (await fetch(`http://127.0.0.1:${port}/v1/health`)).ok);
  await until("the tray", async () => (await desktop.tray.labels()).length > 0);
  return {
    pid,
    async checkHidden() {
      deepStrictEqual(await desktop.shownTitles(), [], "The app has a window open.");
    },
    async stop() {
      process.kill(pid, "SIGTERM");
      await until("the app to end", () => !isRunning(pid));
    },
  };
}
