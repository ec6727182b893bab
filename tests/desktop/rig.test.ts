// An error that the rig throws outside a test fails the whole run, though every test passes.

import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { Desktop } from "./rig/desktop";

test("a desktop stops cleanly while a program's call is on its way to the tray", async () => {
  const desktop = await new Desktop().start({ keyring: false });
  // This process cannot read the call while it waits for the caller, so the call is unread at the stop.
  const notify = ["--dest=org.freedesktop.Notifications", "/", "org.freedesktop.Notifications.Notify"];
  const caller = spawnSync("dbus-send", ["--print-reply", "--reply-timeout=500", ...notify], { env: desktop.env });
  await desktop.stop();

  expect(String(caller.stderr)).toContain("NoReply");
  expect(desktop.tray.notifications).toEqual([]);
});
