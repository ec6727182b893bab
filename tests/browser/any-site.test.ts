/** A stand-in under a host name that the extension has never heard of. `tests/pages` has other people's pages. */
import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { call, gate } from "../sites";
import { findings, pointAt, pressPointAt } from "./chat-tab";
import { append, readLog, scene, stage, unknownScene } from "./scene";

const UNKNOWN = "chat.example.test";
const CODE = "def f():\n\treturn '<b>你好</b>'\n\n\n# ```not a fence\nf()\n";

test("an unknown page is left alone until it is turned on, gets access alone, and is left alone again", async () => {
  const model = [{ thinking: append("thought"), text: call("write_file", { path: "f.py" }, CODE) }, "Done."];
  const { site, bridge, chromium, chat, turns } = await scene("deepseek", model, { host: UNKNOWN, approveAll: true });
  await chat.composer.waitFor();
  expect(await chat.dock.count()).toBe(0);

  await chromium.useOnSite(chat);
  await chat.page.bringToFront();
  await chat.agentSend("Write it");
  await chat.waitForStatus("finished");
  expect([await bridge.read("f.py"), await bridge.read("log.txt"), site.stops]).toEqual([CODE, "", 0]);
  expect([(await turns()).length, site.received.length, await chat.cards.count()]).toEqual([2, 2, 1]);

  const popup = await chromium.openPopup();
  const granted = () => popup.evaluate(async () => (await chrome.permissions.getAll()).origins);
  expect((await granted()).filter((it) => !/chatgpt|openai|deepseek|127\.0\.0\.1/.test(it))).toEqual([`${site.url}*`]);
  await popup.getByLabel(UNKNOWN).uncheck();
  await chat.dock.waitFor({ state: "detached" });
  await expect.poll(granted).not.toContain(`${site.url}*`);
});

test("Regenerate and the user's own message each bring a reply that runs once", async () => {
  const replies = [append("first"), append("regenerated"), "Done.", append("asked"), "Done again."];
  const holds = replies.map(() => gate());
  const model = replies.map((text, index) => ({ text, hold: holds[index].hold }));
  const { site, bridge, chat } = await unknownScene("chatgpt", model, { mode: "default" });
  const finishReply = async (index: number) => {
    await chat.page.locator("form").getByLabel("Stop").waitFor();
    await chat.waitForStatus("replying");
    holds[index].open();
  };
  await chat.agentSend("Add a line");
  await finishReply(0);
  await chat.waitForStatus("approval");
  await chat.pressOnSite("Regenerate");
  await finishReply(1);
  await expect.poll(() => bridge.asked).toBe(2);
  await bridge.answer("y");
  await finishReply(2);
  await chat.waitForStatus("finished");

  await chat.plainSend("One more");
  await finishReply(3);
  await bridge.answer("y");
  await finishReply(4);
  await chat.waitForStatus("finished");
  await chat.page.reload();
  await chat.waitForStatus("finished");
  expect([await bridge.read("log.txt"), site.received.length]).toEqual(["regenerated\nasked\n", 4]);
});

test("a copied reply that stops inside a block runs none of its calls", async () => {
  const text = `${append("one")}\n\n${call("write_file", { path: "f.py" }, CODE).slice(0, -12)}`;
  const { chat, turns } = await unknownScene("chatgpt", [text], { approveAll: true });
  await chat.agentSend("Write it");
  await chat.waitForStatus("cutOff");
  expect(await turns()).toEqual([]);
});

test("a reply that a reload has lost is asked for again, and the result is not repeated", async () => {
  const { hold, open } = gate();
  const { site, bridge, chat } = await unknownScene("deepseek", [readLog, { hold }, append("one"), "Done."], {
    approveAll: true,
  });
  await chat.agentSend("Add a line");
  await expect.poll(() => site.received).toHaveLength(2);
  await chat.page.reload();
  open();
  await chat.waitForStatus("finished");
  expect(site.received[2]).toMatch(/^This page was reloaded.*\n\n\[CodeDrop request/);
  expect([await bridge.read("log.txt"), site.received.length]).toEqual(["one\n", 4]);
});

test("what one user pointed at mends the site for another, who is still asked for access", async () => {
  const model = [append("one"), "Done."];
  const options = { host: UNKNOWN, noCopy: true, codeEditor: true, approveAll: true };
  const teacher = await unknownScene("chatgpt", model, options);
  await teacher.chat.agentSend("Add a line");
  await teacher.chat.waitForStatus("partial");
  let popup = await teacher.chromium.openPopup();
  await expect.poll(() => findings(popup)).toMatchObject({ copy: "missing" });
  await pressPointAt(popup, "copy");
  await pointAt(teacher.chat, teacher.chat.page.getByRole("button", { name: "Take by hand" }));

  popup = await teacher.chromium.openPopup();
  await expect.poll(() => findings(popup)).toMatchObject({ copy: "pointed" });
  const download = popup.waitForEvent("download");
  await popup.getByRole("button", { name: "Export site" }).click();
  const buffer = await readFile(await (await download).path());

  const { site, bridge, chromium } = await stage("chatgpt", model, options);
  popup = await chromium.useToken(bridge.port, bridge.token);
  await popup.locator("input[type=file]").setInputFiles({ name: "site.json", mimeType: "application/json", buffer });
  await popup.getByText(`Imported for https://${UNKNOWN}`).waitFor();
  expect(await popup.getByLabel(UNKNOWN).isChecked()).toBe(false);
  expect(await popup.evaluate((origins) => chrome.permissions.contains({ origins }), [`${site.url}*`])).toBe(false);

  await chromium.allowSite(site);
  await popup.getByLabel(UNKNOWN).check();
  await popup.waitForFunction(async () => (await chrome.scripting.getRegisteredContentScripts()).length > 0);
  const chat = await chromium.openChat(site);
  await chat.agentSend("Add a line");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\n");
});

test("a file that is no site file is refused with its fault, and one for a built-in site gains no other host", async () => {
  const { chromium, chat } = await scene("deepseek", [readLog, "Done."]);
  const popup = await chromium.openPopup();
  const choose = (site: object) =>
    popup
      .locator("input[type=file]")
      .setInputFiles({ name: "site.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(site)) });
  const site = { id: "deepseek", name: "DeepSeek", origins: ["https://chat.deepseek.com", "http://127.0.0.1:9"] };
  await choose({ ...site, script: "alert(1)" });
  await popup
    .getByRole("alert")
    .getByText(/not a site file.*script/)
    .waitFor();

  await choose({ ...site, chatIdAfter: ["/a/chat/s/"], selectors: { composer: "textarea" } });
  await popup.getByText("Imported for").waitFor();
  expect(await popup.getByLabel("http://127.0.0.1:9").isChecked()).toBe(false);
  await chat.page.bringToFront();
  await chat.agentSend("Read the log");
  await chat.waitForStatus("finished");
  await popup.getByRole("button", { name: "Forget what was taught" }).click();
  await popup.getByRole("button", { name: "Forget what was taught" }).waitFor({ state: "detached" });
});
