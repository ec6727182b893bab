import { join } from "node:path";
import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { call } from "../sites";
import { pressPointAt } from "./chat-tab";
import { setNumber } from "./chromium";
import { append, stage } from "./scene";

const pictures = process.env.CODEDROP_SCREENS;
const ours = "codedrop-dock, codedrop-card, codedrop-fold";

/** Checks `scope`, or the whole page, in light and in dark. */
async function look(name: string, page: Page, scope?: string): Promise<void> {
  await page.bringToFront();
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    if (scope) await page.locator(`codedrop-dock .root[style*="${colorScheme}"]`).waitFor({ state: "attached" });
    const { violations, passes } = await page.evaluate<axe.AxeResults>(`axe.run(${JSON.stringify(scope ?? "html")})`);
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => [id, node.html, node.failureSummary]));
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
    expect(passes.map(({ id }) => id)).toContain("color-contrast");
    if (pictures) await page.screenshot({ path: join(pictures, `extension-${name}.${colorScheme}.png`) });
  }
}

/** Presses Tab until the control has the focus. */
async function tabTo(control: Locator): Promise<void> {
  await control.waitFor();
  for (let presses = 0; !(await control.evaluate((it) => it.matches(":focus"))); presses++) {
    expect(presses, `Tab never reached ${control}`).toBeLessThan(60);
    await control.page().keyboard.press("Tab");
  }
}

/** Activates the control by keyboard alone. */
async function reach(control: Locator): Promise<void> {
  await tabTo(control);
  await control.page().keyboard.press("Enter");
}

test("the popup and all that is drawn in a chat pass axe, and work by keyboard", async () => {
  const path = `${"第三季度产品需求评审会议纪要与后续行动事项".repeat(3)}.md`;
  const model = [`${append("one")}\n${call("read_file", { path })}`, "Done."];
  const { site, bridge, chromium } = await stage("chatgpt", model, {
    files: { "line.js": "function addLine() {}\n" },
    mode: "default",
    extensionVersion: "90.1.0",
  });
  const popup = await chromium.openPopup();
  const button = (name: string, within: Page | Locator = popup) => within.getByRole("button", { name, exact: true });
  await button("I understand").waitFor();
  await look("warning", popup);
  await popup.close();

  const page = await chromium.setUp(bridge.port);
  await reach(page.locator("summary", { hasText: "Use a token instead" }));
  await setNumber(page, "Turns before a pause", 0);
  await page.getByRole("alert").waitFor();
  await look("unpaired", page);
  await reach(button("Connect", page));
  await page.locator("output").waitFor();
  await look("pairing", page);
  await bridge.answer("y");
  await page.getByText("Connected", { exact: true }).waitFor();

  const chat = await chromium.openChat(site);
  await chat.waitForStatus("idle");
  await chat.composer.fill("Add a line");
  await reach(button("Files to send", chat.dock));
  await chat.dock.getByLabel("line.js").waitFor();
  await look("files", chat.page, ours);
  await reach(chat.dock.locator(".agent-send"));
  await chat.waitForStatus("approval");
  await look("approval", chat.page, ours);
  await bridge.answer("y");
  await chat.waitForStatus("finished");
  await reach(chat.cards.last().locator("summary"));
  await chat.cards.locator("pre").waitFor();
  await reach(chat.dock.getByLabel("More CodeDrop actions"));
  await chat.dock.locator(".menu").waitFor();
  await look("finished", chat.page, ours);
  await chat.page.keyboard.press("Escape");
  await reach(button("Undo this reply's changes", chat.cards));
  await bridge.answer("y");
  await expect.poll(() => bridge.read("log.txt")).toBe("");

  await page.locator('[data-need="stream"]').waitFor();
  await look("connected", page);
  await tabTo(button("Point at it", page).first());
  await pressPointAt(page, "composer");
  await chat.page.locator("codedrop-dock .pointer").waitFor();
  await look("pointing", chat.page, ours);
  await chat.page.keyboard.press("Escape");

  await bridge.kill();
  await chat.page.reload();
  await chat.waitForStatus("offline");
  await look("chat-offline", chat.page, ours);
  const last = await chromium.openPopup();
  await last.getByText("Nothing answers on port").waitFor();
  await look("offline", last);
});
