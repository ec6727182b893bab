import { expect, test } from "vitest";
import type { SiteName } from "../sites";
import { setNumber } from "./chromium";
import { append, scene, stage } from "./scene";

test("the warning comes first, and pairing finishes after the popup has closed", async () => {
  const { site, bridge, chromium } = await stage("chatgpt", ["Hello."]);
  const first = await chromium.openPopup();
  await first.getByText("account bans").waitFor();
  expect(await first.getByRole("button").allInnerTexts()).toEqual(["I understand"]);
  await first.close();

  const popup = await chromium.setUp(bridge.port);
  const chat = await chromium.openChat(site);
  await chat.waitForStatus("unauthorized");
  const connect = popup.getByRole("button", { name: "Connect", exact: true });
  await connect.click();
  await bridge.answer("n");
  await popup.getByText("declined in the app").waitFor();

  await connect.click();
  const code = await popup.locator("output").innerText();
  await popup.close();
  await bridge.answer("y");
  expect(bridge.output).toContain(code);
  await chat.waitForStatus("idle");
  await chat.agentSend("Say hello");
  await chat.waitForStatus("finished");
});

test("a wrong token, a wrong number and an app that is off are each explained, and the draft stays", async () => {
  const { site, bridge, chromium } = await stage("deepseek", ["Hello."]);
  const popup = await chromium.setUp(bridge.port);
  await popup.getByText("Use a token instead").click();
  await popup.getByLabel("Token").fill("not-the-token");
  await popup.getByRole("button", { name: "Use token" }).click();
  await popup.getByText("does not know that token").waitFor();
  await setNumber(popup, "Bridge port", 70000);
  await popup.getByText("from 1 to 65535").waitFor();

  await bridge.kill();
  await popup.getByText(`Nothing answers on port ${bridge.port}`).waitFor();
  const chat = await chromium.openChat(site);
  await chat.waitForStatus("offline");
  await chat.agentSend("Say hello");
  await chat.dock.getByRole("alert").getByText("CodeDrop is not running").waitFor();
  expect([await chat.draft(), site.received]).toEqual(["Say hello", []]);
});

test("choosing Chinese changes the popup and the chat at once", async () => {
  const { chromium, chat } = await scene("deepseek", [append("one"), "好了。"]);
  await chat.agentSend("加一行");
  await chat.waitForStatus("finished");
  const popup = await chromium.openPopup();
  await popup.getByText("Settings").click();
  await popup.getByLabel("Language").selectOption("zh-CN");
  await popup.getByText("已连接").waitFor();
  await chat.dock.getByText("Agent 发送").waitFor();
  expect(await chat.cards.innerText()).toContain("撤销这条回复的修改");
});

test.for<[SiteName, string]>([
  ["claude", "Claude.ai"],
  ["qwen", "Qwen"],
])("%s works once it is turned on, and not after it is turned off", async ([name, label]) => {
  const model = [{ thinking: append("thought"), text: append("one") }, "Done."];
  const { site, bridge, chromium, chat, turns } = await scene(name, model);
  // The observer's wrapper around `fetch` prints without a name.
  const isUntouched = async () => {
    await chat.page.reload();
    return chat.page.evaluate(() => /function fetch/.test(String(fetch)));
  };
  expect(await isUntouched()).toBe(true);

  await chromium.allowSite(site);
  const popup = await chromium.openPopup();
  await popup.getByLabel(label).check();
  await expect.poll(isUntouched).toBe(false);
  await chat.agentSend("Add a line");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\n");
  expect((await turns()).map(({ source }) => source)).toEqual(["stream", "stream"]);
  expect(await chat.cards.count()).toBe(1);

  await popup.getByLabel(label).uncheck();
  await expect.poll(isUntouched).toBe(true);
});

test("scripts that come to a page a second time do not start, not even after the extension is reloaded", async () => {
  const { site, bridge, chromium, chat, turns } = await scene("qwen", [append("one"), "Done.", append("two"), "Done."]);
  await chromium.allowSite(site);
  const popup = await chromium.openPopup();
  await popup.getByLabel("Qwen").check();
  await chat.waitForStatus("idle");
  await popup.close();
  // The page has loaded with the registered scripts by the time that the worker's own arrive.
  await chat.page.reload();
  await chat.waitForStatus("idle");
  const firstFetch = await chat.page.evaluateHandle(() => fetch);
  const copies = async () => ({
    docks: await chat.page.locator("codedrop-dock").count(),
    isWrappedOnce: await firstFetch.evaluate((first) => first === fetch),
  });
  await chromium.injectScripts(chat.page);
  await chat.agentSend("Add a line");
  await chat.waitForStatus("finished");
  expect(await copies()).toEqual({ docks: 1, isWrappedOnce: true });

  await chromium.reloadExtension();
  await chromium.injectScripts(chat.page);
  await chat.composer.fill("Add another");
  await chat.dock.locator(".agent-send").click();
  await chat.waitForStatus("orphaned");
  expect(await copies()).toEqual({ docks: 1, isWrappedOnce: true });

  await chat.page.reload();
  await chat.waitForStatus("finished");
  await chat.agentSend("Add another");
  await expect.poll(async () => (await turns()).map(({ source }) => source)).toEqual(Array(4).fill("stream"));
  expect(await bridge.read("log.txt")).toBe("one\ntwo\n");
});
