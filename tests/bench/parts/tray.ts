import { setTimeout as pause } from "node:timers/promises";
import { Client } from "../../desktop/rig/client";
import { Project } from "../../desktop/rig/project";
import { proportional, ticks, wakeUps } from "../rig/proc";
import { alone } from "../rig/report";
import { source } from "../rig/source";
import { openApp, startHidden } from "../rig/stage";

export default async function* () {
  const app = await openApp();
  await new Client(app).pair();
  await new Project(app, "shop", { "prices.ts": source(10_000) }).add();
  await app.stop();

  const { pid, checkHidden } = await startHidden(app);
  // The pools of tokio and GLib end their start-up threads after 10 and 15 seconds.
  await pause(20_000);
  const before = { ticks: ticks(pid), wakeUps: wakeUps(pid) };
  await pause(10_000);
  const used = ticks(pid) - before.ticks;
  const woken = wakeUps(pid) - before.wakeUps;
  await checkHidden();
  yield alone("In the tray, never opened: PSS of all processes", [proportional(pid)], "MiB", 120);
  yield alone("CPU there, in 10 idle seconds", [used], "ticks", 0);
  yield alone("Threads woken in those seconds", [woken], "times");
}
