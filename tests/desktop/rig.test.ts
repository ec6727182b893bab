import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { isRunning } from "./rig/app";
import { Desktop } from "./rig/desktop";

test("a process counts as running until its last thread has ended, since that one still holds its ports", async () => {
  const script =
    "import ctypes, sys, threading; threading.Thread(target=sys.stdin.read).start(); ctypes.CDLL(None).pthread_exit(0)";
  const child = spawn("python3", ["-c", script]);
  onTestFinished(() => void child.kill("SIGKILL"));
  const pid = Number(child.pid);
  await expect.poll(() => readFileSync(`/proc/${pid}/status`, "utf8")).toContain("zombie");
  expect(isRunning(pid)).toBe(true);

  child.stdin.end();
  await once(child, "exit");
  expect(isRunning(pid)).toBe(false);
});

// An error that the rig throws outside a test fails the whole run, though every test passes.
test("a desktop stops cleanly while a program's call is on its way to the tray", async () => {
  const desktop = await new Desktop().start({ keyring: false });
  // This process cannot read the call while it waits for the caller, so the call is unread at the stop.
  const notify = ["--dest=org.freedesktop.Notifications", "/", "org.freedesktop.Notifications.Notify"];
  const caller = spawnSync("dbus-send", ["--print-reply", "--reply-timeout=500", ...notify], { env: desktop.env });
  await desktop.stop();

  expect(String(caller.stderr)).toContain("NoReply");
  expect(desktop.tray.notifications).toEqual([]);
});
