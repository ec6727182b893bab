import { expect } from "vitest";
import type { App } from "./rig/app";
import { test } from "./rig/fixtures";
import { call, edit } from "./rig/replies";
import { until } from "./rig/wait";

const focused = `const { ariaLabel, innerText, tagName } = document.activeElement; return [tagName, ariaLabel ?? innerText]`;

/** Presses Tab until the control has the focus, then Enter. */
async function reach({ main, desktop }: App, name: string): Promise<void> {
  await until(`Tab to reach "${name}"`, async () => {
    const [tag, text] = await main.evaluate(focused);
    if (tag !== "BODY" && text.trim() === name) return true;
    const presses = await main.evaluate("return window.presses");
    await desktop.press("Tab");
    await until("the key to arrive", async () => (await main.evaluate("return window.presses")) > presses);
    return false;
  });
  await desktop.press("Return");
}

test("the main window works by keyboard alone", async ({ app, desktop, open }) => {
  const { project, approved } = await open({ "a.txt": "old\n", "b.txt": "b\n" });
  await (await approved("Delete.", call("delete_file", { path: "b.txt" }))).done();
  await (await approved("Edit.", edit("a.txt", "old", "new"))).done();
  await desktop.activate("CodeDrop");
  await app.main.evaluate(
    `window.presses = 0; addEventListener("keydown", ({ key }) => key === "Tab" && window.presses++)`,
  );

  await reach(app, project.name);
  await reach(app, "History");
  await reach(app, "Undo…");
  await app.main.sees("Take this back?");
  await desktop.press("Escape");
  await expect.poll(() => app.main.evaluate(focused)).toEqual(["BUTTON", "Undo…"]);
  await desktop.press("Return");
  await reach(app, "Undo");
  await expect.poll(() => project.read("a.txt")).toBe("old\n");

  await reach(app, "Trash");
  await reach(app, "Restore");
  await expect.poll(() => project.read("b.txt")).toBe("b\n");

  await reach(app, "Permissions");
  await reach(app, "New rule");
  await desktop.type("Edit");
  await desktop.press("Return");
  await app.main.offers("Remove Edit");

  await reach(app, "Doctor");
  await app.main.sees("Nothing has failed");
  await reach(app, "Copy report");
  await expect.poll(desktop.clipboard).toContain("Nothing has failed");

  await reach(app, "Bridge");
  await app.main.sees("Bridge is off");
  await desktop.press("space");
  await app.main.sees("Bridge is on");
});
