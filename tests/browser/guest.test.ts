import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { call, gate, type SiteName, type SiteOptions } from "../sites";
import { setNumber } from "./chromium";
import { append, readLog, scene } from "./scene";

const LONG_FILE = Array.from({ length: 2000 }, (_, index) => `  item(${index});\n`).join("");

test.for<SiteName>(["chatgpt", "deepseek"])("on %s a draft and an input method hold a result back", async (name) => {
  const model = [append("one"), append("two"), "Done."];
  const { site, bridge, chromium, chat } = await scene(name, model, { mode: "default" });
  await chat.agentSend("Add lines");
  await chat.waitForStatus("approval");
  const keyboard = await chromium.context.newCDPSession(chat.page);
  await chat.composer.focus();
  await keyboard.send("Input.imeSetComposition", { text: "nihao", selectionStart: 5, selectionEnd: 5 });
  await bridge.answer("y");
  await chat.waitForStatus("draft");
  await keyboard.send("Input.insertText", { text: "你好" });
  await expect.poll(() => chat.draft()).toBe("你好");
  expect(site.received).toHaveLength(1);

  await chat.composer.fill("");
  await chat.waitForStatus("approval");
  expect(site.received[1]).not.toContain("你好");

  await chat.composer.fill("And tidy up");
  await bridge.answer("y");
  await chat.waitForStatus("draft");
  await chat.dock.locator(".agent-send").click();
  await chat.waitForStatus("finished");
  expect(site.received).toHaveLength(3);
  expect(site.received[2]).toMatch(/^\[Tool Result\][^]*And tidy up/);
});

test("Send is not pressed while it is Stop", async () => {
  const { hold, open } = gate();
  const model = [append("one"), { text: "Just a moment.", hold }, "Done."];
  const { site, bridge, chat } = await scene("deepseek", model, { mode: "default", movedApi: true });
  await chat.agentSend("Add a line");
  await chat.waitForStatus("approval");
  await chat.composer.fill("Are you there?");
  // The user's own press would be queued. A site also sends by itself, as for a suggested question.
  await chat.siteButton.dispatchEvent("click");
  await chat.page.getByText("Just a moment.").waitFor();
  await bridge.answer("y");
  await chat.waitForStatus("replying");
  await chat.agentSend("Go on");
  await chat.dock.locator(".queue").waitFor();
  open();
  await chat.page.getByText("Done.").waitFor();
  await chat.waitForStatus("finished");
  expect([site.stops, site.received.length]).toEqual([0, 3]);
  expect(site.received[2]).toMatch(/append_file log.txt: ok[^]*Go on/);
});

test("a message that the composer cuts short is not sent, and the draft comes back", async () => {
  const { site, chat } = await scene("deepseek", ["Hello."], { composerLimit: 500 });
  await chat.agentSend("Say hello");
  await chat.waitForStatus("notInserted");
  expect(await chat.draft()).toBe("Say hello");
  expect(site.received).toEqual([]);

  await chat.siteButton.click();
  await chat.page.getByText("Hello.").waitFor();
  await chat.waitForStatus("idle");
  expect(site.received).toEqual(["Say hello"]);
});

test("results fit the size that is set until it is raised; 2,000 lines then go in whole, in many tasks, and are folded", async () => {
  const read = call("read_file", { path: "long.js" });
  const files = { "long.js": LONG_FILE };
  const settings = (popup: Page) => setNumber(popup, "Result size", 24);
  const { site, chromium, chat, turns } = await scene("chatgpt", [read, "Too long.", read, "Done."], {
    files,
    settings,
  });
  await chat.agentSend("Read it");
  await chat.waitForStatus("finished");
  expect(Buffer.byteLength(site.received[1] ?? "")).toBeLessThanOrEqual(24 * 1024);
  expect(site.received[1]).not.toContain("item(1999)");

  const popup = await chromium.openPopup();
  await popup.getByText("Settings").click();
  await setNumber(popup, "Result size", 100);
  await chat.page.bringToFront();
  // The page notes the composer's size in tasks of its own, which a frozen tab would not run.
  const sizes = await chat.composer.evaluateHandle((composer) => {
    const seen = new Set<number>();
    setInterval(() => seen.add(composer.childElementCount));
    return seen;
  });
  await chat.agentSend("Read it again");
  await expect.poll(turns).toHaveLength(4);
  expect(site.received[3]).toContain("item(1999)");
  expect(site.received[3]?.trim()).toBe((await turns())[2]?.message?.trim());
  expect(await sizes.evaluate((seen) => [...seen].some((lines) => lines > 100 && lines < 1900))).toBe(true);

  const result = chat.page.locator(".said", { hasText: "item(1999)" });
  await chat.page.locator("codedrop-fold").getByText("Read it", { exact: true }).waitFor();
  await result.waitFor({ state: "hidden" });
  await chat.page.locator("codedrop-fold summary").last().click();
  await result.waitFor();
});

test.for<[SiteName, SiteOptions]>([
  ["chatgpt", {}],
  ["deepseek", {}],
  ["chatgpt-classic", { movedApi: true }],
])("on %s %j a limit pauses, and Resume sends the result after a browser restart", async ([name, options]) => {
  const model = [readLog, { ending: "limit" as const }, "Done."];
  const { site, chromium, chat, turns } = await scene(name, model, options);
  await chat.agentSend("Read the log");
  await chat.waitForStatus("limit");
  const address = chat.page.url();
  await chromium.restart();

  const again = await chromium.openChat(address);
  await again.waitForStatus("limit");
  expect([site.received.length, (await turns())[0]?.delivery]).toEqual([1, "pending"]);
  await again.press("Resume");
  await again.waitForStatus("finished");
  expect([site.received.length, (await turns())[0]?.delivery]).toEqual([2, "delivered"]);
});

test("the loop pauses after the set number of turns without the user", async () => {
  const settings = (popup: Page) => setNumber(popup, "Turns before a pause", 3);
  const { site, chat } = await scene("deepseek", [readLog], { settings });
  await chat.agentSend("Go round in circles");
  await chat.waitForStatus("manyTurns");
  expect(site.received).toHaveLength(3);
  await chat.press("Resume");
  await expect.poll(() => site.received).toHaveLength(6);
  await chat.waitForStatus("manyTurns");
});

test("the loop pauses when the same call has failed three times", async () => {
  const { site, chat } = await scene("deepseek", [call("read_file", { path: "missing.txt" })]);
  await chat.agentSend("Read it");
  await chat.waitForStatus("repeatedFailure");
  expect(site.received).toHaveLength(3);
  expect(await chat.page.locator('[data-outcome="error"]').count()).toBe(3);
});

test("a reply that the site goes on with after Stop runs only on Resume, and none runs once the chat is turned off", async () => {
  const { hold, open } = gate();
  const model = [{ text: append("one"), hold }, "Done.", append("two")];
  const { bridge, chat, turns } = await scene("chatgpt", model);
  await chat.agentSend("Add a line");
  await chat.page.getByText("one", { exact: true }).waitFor();
  await chat.siteButton.evaluate((stop) => (stop.style.display = "none"));
  await chat.press("Stop");
  await chat.waitForStatus("stopped");
  open();
  await chat.page.getByRole("button", { name: "Regenerate" }).waitFor();
  expect(await turns()).toEqual([]);
  await chat.press("Resume");
  await chat.waitForStatus("finished");

  await chat.chooseFromMenu("Turn off in this chat");
  await chat.waitForStatus("idle");
  await chat.plainSend("And another");
  await chat.page.getByText("two", { exact: true }).waitFor();
  await chat.page.reload();
  await chat.waitForStatus("idle");
  expect(await bridge.read("log.txt")).toBe("one\n");
});

test("the site's own scripts cannot press Agent send", async () => {
  const { site, chat } = await scene("deepseek", ["Hello."]);
  await chat.composer.fill("From a script");
  await chat.dock.locator(".agent-send").dispatchEvent("click");
  await chat.agentSend("From the user");
  await chat.waitForStatus("finished");
  expect(site.received).toEqual([expect.stringContaining("From the user")]);
});
