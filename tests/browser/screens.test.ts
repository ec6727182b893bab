import { join } from "node:path";
import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { call } from "../sites";
import { pressPointAt } from "./chat-tab";
import { setNumber } from "./chromium";
import { append, stage } from "./scene";

const pictures = process.env.CODEDROP_SCREENS;
const ours = "codedrop-dock, codedrop-card, codedrop-task, codedrop-fold";

/** English comes last, since the test names controls in it. */
const LOOKS = [
  { name: "chinese", colorScheme: "light", language: "zh-CN" },
  { name: "dark", colorScheme: "dark", language: "en" },
  { name: "light", colorScheme: "light", language: "en" },
] as const;

/** Checks `scope`, or the whole page, in light, in dark and in Chinese. `own` is a page of the extension's. */
async function lookAt(own: Page, screen: string, page: Page, scope?: string): Promise<void> {
  await page.bringToFront();
  if (!(await page.evaluate("Boolean(window.axe)"))) await page.evaluate(axe.source);
  for (const { name, colorScheme, language } of LOOKS) {
    await own.evaluate((language) => chrome.runtime.sendMessage({ method: "prefer", args: [{ language }] }), language);
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const root = scope ? `codedrop-dock .root[style*="${colorScheme}"]` : "html";
    await page.locator(`${root}[lang="${language}"]`).waitFor({ state: "attached" });
    const { violations, passes } = await page.evaluate<axe.AxeResults>(`axe.run(${JSON.stringify(scope ?? "html")})`);
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => [id, node.html, node.failureSummary]));
    expect.soft(found, `${screen}, ${name}`).toEqual([]);
    expect(passes.map(({ id }) => id)).toContain("color-contrast");
    if (pictures) await page.screenshot({ path: join(pictures, `extension-${screen}.${name}.png`) });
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
  const welcome = await chromium.openPopup("welcome");
  const look = lookAt.bind(null, welcome);
  await tabTo(welcome.getByRole("button", { name: "Another chat" }));
  await look("welcome", welcome);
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
  await welcome.locator("output").waitFor();
  await look("welcome-pairing", welcome);
  await bridge.answer("y");
  await page.getByText("Connected", { exact: true }).waitFor();

  const chat = await chromium.openChat(site);
  await chat.waitForStatus("idle");
  await chat.composer.pressSequentially("Add a line @l");
  await chat.dock.locator(".paths button").first().waitFor();
  await look("paths", chat.page, ours);
  await chat.composer.fill("Add a line");
  await reach(button("Files to send", chat.dock));
  await chat.dock.getByLabel("line.js").waitFor();
  await look("files", chat.page, ours);
  await reach(chat.dock.locator(".agent-send"));
  await chat.waitForStatus("approval");
  await chat.composer.fill("And say what it is for");
  await chat.composer.press("Enter");
  await chat.dock.locator(".queue").waitFor();
  await look("approval", chat.page, ours);
  await reach(button("Withdraw", chat.dock));
  await expect.poll(() => chat.draft()).toBe("And say what it is for");
  await chat.composer.fill("");
  await bridge.answer("y");
  await chat.waitForStatus("finished");
  await reach(chat.cards.last().locator("summary"));
  await chat.cards.locator("pre").waitFor();
  await reach(button("Show the call as written", chat.cards));
  await tabTo(chat.page.getByRole("button", { name: "1 file, +1 −0" }));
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
