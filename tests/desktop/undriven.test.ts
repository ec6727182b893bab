// The WebDriver focuses each page that it looks at, which hides a page that would get no keys.

import { expect } from "vitest";
import { appBinary, dialogTitle } from "./rig/app";
import { Client } from "./rig/client";
import { freshTest as test } from "./rig/fixtures";
import { isOpen } from "./rig/ports";
import { Project } from "./rig/project";
import { write } from "./rig/replies";
import { until } from "./rig/wait";

test("with no WebDriver, a dialog that the user turns to takes keys at once", async ({ app, desktop }) => {
  const { project, reply } = await (await new Client(app).pair()).chat(await new Project(app, "shop").add());
  await app.stop();
  await desktop.spawn(appBinary, [], { CODEDROP_HOME: app.data, CODEDROP_PORT: String(app.port) });
  await until("the bridge", () => isOpen(app.port));
  await desktop.activate("CodeDrop");

  await reply(write("a.txt", "by keyboard\n"));
  await desktop.activate(dialogTitle);
  const approved = () => desktop.press("ctrl+Return").then(() => project.read("a.txt"));
  await expect.poll(approved).toBe("by keyboard\n");
});
