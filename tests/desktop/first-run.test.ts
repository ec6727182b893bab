import { readFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { expect, onTestFinished } from "vitest";
import { ChatTab } from "../browser/chat-tab";
import { launchBareChromium } from "../browser/chromium";
import { startSite } from "../sites";
import { App, dialogTitle } from "./rig/app";
import { freshTest as test } from "./rig/fixtures";
import { Project } from "./rig/project";
import { edit } from "./rig/replies";

const MAX_ACTIONS = 12;

/** The steps that the manual gives, in plain text. */
function documentedSteps(): string[] {
  const manual = readFileSync(join(import.meta.dirname, "../../docs/getting-started.md"), "utf8");
  const section = manual.split(/^## /m).find((text) => text.startsWith("Connect a chat")) ?? "";
  return [...section.matchAll(/^\d+\. (.*)/gm)].map(([, step]) => step.replace(/[*`]/g, ""));
}

test("the manual's twelve actions lead from an installed app to a reviewed change", async ({ desktop }) => {
  const site = await startSite("deepseek", [edit("a.txt", "old", "new"), "Done.", "The other project."]);
  onTestFinished(() => site.close());
  const app = new App(desktop);
  const project = new Project(app, "my shop", { "a.txt": "old\n" });
  const steps = documentedSteps();
  let count = 0;
  /** Does one action of the user's, which the manual's next step must name. */
  function act<Value>(words: string, action: () => Promise<Value>): Promise<Value> {
    expect(steps[count++]).toContain(words);
    return action();
  }

  await act("Start CodeDrop", () => app.start());
  await act("Choose a folder", () => app.main.click("Choose a folder…"));
  await act("Pick your project", () => desktop.pickFolder("Choose a project folder", project.root, "Return"));
  await app.main.offers("my shop");
  const folder = await app.main.evaluate(`return document.querySelector("main code").textContent`);
  const chromium = await launchBareChromium([site], folder, desktop.env);
  onTestFinished(() => chromium.close());
  const [extensions] = chromium.context.pages();
  await act("chrome://extensions", () => extensions.goto("chrome://extensions"));
  await act("Developer mode", () => extensions.locator("#devMode").click());
  await act("Load unpacked", () => extensions.locator("#loadUnpacked").click());
  await act("folder that the app names", () => desktop.pickFolder("Select the extension directory.", folder, "alt+o"));

  const welcome = await chromium.welcomeTab();
  // The test's app is not on the usual port.
  await welcome.evaluate((port) => chrome.runtime.sendMessage({ method: "prefer", args: [{ port }] }), app.port);
  await welcome.getByText("account bans").waitFor();
  await act("DeepSeek", () => welcome.getByRole("button", { name: "DeepSeek" }).click());
  const shownCode = welcome.locator("output");
  const pairing = await app.dialog(await shownCode.innerText());
  const codeBottom = await shownCode.evaluate(
    (code) => screenY + outerHeight - innerHeight + code.getBoundingClientRect().bottom,
  );
  const geometry = await desktop.run("xwininfo", "-id", await desktop.window(dialogTitle));
  const [top, titleBar] = ["Absolute", "Relative"].map((kind) =>
    Number(geometry.match(`${kind} upper-left Y: +(\\d+)`)?.[1]),
  );
  expect(top - titleBar).toBeGreaterThan(codeBottom);
  await act("Connect", () => pairing.click("Connect"));

  const chat = new ChatTab(welcome);
  await chat.waitForStatus("idle");
  await act("Type a request", () => chat.composer.fill("Change the word"));
  await act("Agent send", () => chat.dock.locator(".agent-send").click());
  const review = await app.dialog("a.txt");
  expect(project.read("a.txt")).toBe("old\n");
  await act("Approve", () => review.click("Approve"));
  await chat.waitForStatus("finished");
  expect(project.read("a.txt")).toBe("new\n");
  expect([count, steps.length]).toEqual([MAX_ACTIONS, MAX_ACTIONS]);

  await welcome.getByRole("button", { name: "1 file, +1 −1" }).click();
  await app.main.offers("Undo task…");
  const linkBack = `return [...document.querySelectorAll("main button")].some(({ title }) => title === arguments[0])`;
  expect(await app.main.evaluate(linkBack, welcome.url())).toBe(true);

  // With a second project, a new chat asks which, and the extension speaks the app's language.
  await new Project(app, "other", { "only-here.txt": "" }).add();
  await app.main.click("Settings");
  await app.main.choose("Language", "zh-CN");
  await app.main.sees("语言");
  await welcome.goto(site.url);
  await chat.dock.getByRole("button", { name: "选择项目" }).click();
  await welcome.evaluate(axe.source);
  expect(await welcome.evaluate(`axe.run("codedrop-dock").then(({ violations }) => violations)`)).toEqual([]);
  await chat.dock.getByRole("button", { name: "other", exact: true }).press("Enter");
  await chat.dock.getByRole("button", { name: "Agent 发送 other" }).waitFor();
  await chat.agentSend("Look around");
  await expect.poll(() => site.received[2]).toContain("only-here.txt");
  await app.stop();
});
