import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { gate, type SiteName, type SiteOptions } from "../sites";
import { append, scene } from "./scene";

const results = (received: readonly string[]) => received.filter((message) => message.startsWith("[Tool Result]"));

describe("a reload", () => {
  test.for<[string, SiteName, SiteOptions, string]>([
    ["the site streams it again", "deepseek", { resumes: true }, "stream"],
    ["only its Copy button gives it", "chatgpt", {}, "copy"],
    ["only the page shows it", "chatgpt", { noCopy: true }, "page"],
  ])("during a reply runs it once when %s", async ([, name, options, source]) => {
    const { hold, open } = gate();
    const model = [{ text: append("one"), hold }, "Done."];
    const { site, bridge, chat, turns } = await scene(name, model, { ...options, approveAll: true });
    await chat.agentSend("Add a line");
    await chat.page.waitForURL((url) => url.pathname !== "/");
    await chat.waitForStatus("replying");
    await chat.page.reload();
    await chat.waitForStatus("replying");
    open();
    await chat.waitForStatus("finished");
    expect(await bridge.read("log.txt")).toBe("one\n");
    expect((await turns())[0]?.source).toBe(source);
    expect(site.received).toHaveLength(2);
  });

  test("during an approval, before Send and after the end repeats nothing", async () => {
    const settings = (popup: Page) => popup.getByLabel("I press Send").check();
    const { site, bridge, chat } = await scene("deepseek", [append("one"), "Done."], { mode: "default", settings });
    await chat.agentSend("Add a line");
    await chat.waitForStatus("pressSend");
    await chat.siteButton.click();
    await chat.waitForStatus("approval");
    await chat.page.reload();
    await chat.waitForStatus("approval");
    await bridge.answer("y");

    await chat.waitForStatus("pressSend");
    await chat.page.reload();
    await chat.waitForStatus("pressSend");
    expect(site.received).toHaveLength(1);
    await chat.siteButton.click();
    await chat.waitForStatus("finished");
    await chat.page.reload();
    await chat.waitForStatus("finished");
    expect([bridge.asked, await bridge.read("log.txt"), site.received.length]).toEqual([1, "one\n", 2]);
  });

  test("just after Send finds the result in the transcript", async () => {
    const { hold, open } = gate();
    const { site, chat, turns } = await scene("chatgpt", [append("one"), { hold }]);
    await chat.agentSend("Add a line");
    await expect.poll(() => site.received).toHaveLength(2);
    expect((await turns())[0]?.delivery).toBe("claimed");
    await chat.page.reload();
    await expect.poll(async () => (await turns())[0]?.delivery).toBe("delivered");
    open();
    await chat.waitForStatus("replyNotFound");
    expect(site.received).toHaveLength(2);
  });
});

test("of two tabs on one chat, one delivers and the other says that it is behind", async () => {
  const model = [append("one"), append("two"), "Done."];
  const { site, bridge, chromium, chat } = await scene("deepseek", model, { mode: "default" });
  await chat.agentSend("Add two lines");
  await chat.waitForStatus("approval");
  const twin = await chromium.openChat(chat.page.url());
  await twin.waitForStatus("approval");
  await bridge.answer("y");
  await bridge.answer("y");

  const statuses = () => Promise.all([chat, twin].map(({ dock }) => dock.getAttribute("data-status")));
  await expect.poll(() => site.received).toHaveLength(3);
  await expect.poll(async () => (await statuses()).sort()).toEqual(["behind", "finished"]);
  expect(await bridge.read("log.txt")).toBe("one\ntwo\n");
  expect(new Set(results(site.received)).size).toBe(2);
  expect([await chat.draft(), await twin.draft()]).toEqual(["", ""]);
});

test.for<SiteName>(["chatgpt", "deepseek"])("on %s a result waits while another chat is showing", async (name) => {
  const { hold, open } = gate();
  const model = ["Small talk.", { text: append("one"), hold }, "Done."];
  const { site, bridge, chat, turns } = await scene(name, model, { approveAll: true });
  await chat.plainSend("Hello");
  await chat.page.getByRole("button", { name: "Regenerate" }).waitFor();
  await chat.pressOnSite("New chat");
  await chat.agentSend("Add a line");
  await chat.page.getByText("tool: append_file").last().waitFor();
  await chat.waitForStatus("replying");

  await chat.pressOnSite("Chat 1");
  await chat.waitForStatus("idle");
  open();
  // ChatGPT goes on listening to a chat that was left, so the reply runs at once.
  if (name === "chatgpt") await expect.poll(async () => (await turns())[0]?.delivery).toBe("pending");
  expect(await chat.draft()).toBe("");
  expect(site.received).toHaveLength(2);

  await chat.pressOnSite("Chat 2");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\n");
  expect(results(site.received)).toHaveLength(1);
  await chat.pressOnSite("Chat 1");
  await chat.waitForStatus("idle");
  expect(await chat.page.locator(".bubble").count()).toBe(1);
});

test.for<SiteName>(["chatgpt", "deepseek"])("on %s regenerate and edit replace a waiting reply", async (name) => {
  const model = [append("first"), append("regenerated"), append("edited"), "Done."];
  const { site, bridge, chat, turns } = await scene(name, model, { mode: "default" });
  await chat.agentSend("Add a line");
  await expect.poll(() => bridge.asked).toBe(1);
  await chat.pressOnSite("Regenerate");
  await expect.poll(() => bridge.asked).toBe(2);
  await chat.pressOnSite("Edit");
  await expect.poll(() => bridge.asked).toBe(3);
  await bridge.answer("y");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("edited\n");
  expect(results(site.received)).toHaveLength(1);
  expect(await turns()).toHaveLength(4);
});

test.for<SiteName>(["chatgpt", "deepseek"])("on %s only a whole reply runs, and the status says why", async (name) => {
  const { hold } = gate();
  const drop = gate();
  const { site, bridge, chat, turns } = await scene(name, [
    { text: append("filtered"), ending: "filtered" },
    { text: append("dropped"), ending: "dropped", hold: drop.hold },
    { text: append("stopped"), hold },
    { text: append("one"), ending: "cutOff" },
    `\n\n${append("two")}`,
    "Done.",
  ]);
  await chat.agentSend("Add lines");
  await chat.waitForStatus("filtered");
  await chat.pressOnSite("Regenerate");
  // A browser repeats a request whose connection closes before it has read any of the answer.
  await chat.page.locator("#app").getByText("dropped", { exact: true }).waitFor();
  drop.open();
  await chat.waitForStatus("dropped");
  await chat.page.reload();
  await chat.waitForStatus("dropped");

  await chat.pressOnSite("Regenerate");
  await chat.page.getByText("stopped", { exact: true }).waitFor();
  await chat.siteButton.click();
  await chat.waitForStatus("cutOff");
  await chat.pressOnSite("Regenerate");
  await chat.page.getByText("one", { exact: true }).waitFor();
  await chat.waitForStatus("cutOff");
  expect(await turns()).toEqual([]);

  await chat.pressOnSite("Continue");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\ntwo\n");
  expect(site.received).toHaveLength(2);
});

test("an existing chat is adopted from Agent send on, and opening or scrolling it runs nothing", async () => {
  const lines = ["one", "two", "three", "four"];
  const model = [append("old"), ...lines.map(append), "Done."];
  const { site, bridge, chromium, chat, turns } = await scene("deepseek", model);
  await chat.plainSend("Show me a call");
  await chat.page.getByRole("button", { name: "Regenerate" }).waitFor();
  await chat.waitForStatus("idle");
  await chat.agentSend("Add four lines");
  await chat.waitForStatus("finished");

  const later = await chromium.openChat(chat.page.url());
  await chat.page.close();
  await later.waitForStatus("finished");
  await later.pressOnSite("Scroll to the start");
  await later.page.getByText("old", { exact: true }).waitFor();
  await expect.poll(() => later.cards.count()).toBe(3);
  await later.pressOnSite("Scroll to the end");
  await later.page.getByText("Done.").waitFor();
  await later.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\ntwo\nthree\nfour\n");
  expect([(await turns()).length, site.received.length]).toEqual([5, 6]);
});

test("an approval outlives the worker and the app, and a reply that came while the app was off runs", async () => {
  const { hold, open } = gate();
  const model = [append("one"), { text: append("two"), hold }, "Done."];
  const { site, bridge, chromium, chat, turns } = await scene("chatgpt", model, { mode: "default" });
  await chat.agentSend("Add two lines");
  await chat.waitForStatus("approval");
  await chromium.stopWorker(chat.page);
  await bridge.kill();
  await chat.waitForStatus("offline");
  await bridge.start();
  await chat.waitForStatus("approval");
  await chromium.stopWorker(chat.page);
  await bridge.answer("y");

  await expect.poll(async () => (await turns())[0]?.delivery).toBe("delivered");
  await bridge.kill();
  open();
  await chat.waitForStatus("offline");
  await chat.page.reload();
  await bridge.start();
  await bridge.answer("y");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\ntwo\n");
  expect((await turns()).map(({ source }) => source)).toEqual(["stream", "stream", "stream"]);
  expect(site.received).toHaveLength(3);
});

test("a hidden tab goes on working, also after it was frozen during a turn and during a reply", async () => {
  const { hold, open } = gate();
  const model = [append("one"), append("two"), { text: append("three"), hold }, "Done."];
  const { site, bridge, chromium, chat, turns } = await scene("chatgpt", model, { mode: "default" });
  await chat.agentSend("Add three lines");
  await chat.waitForStatus("approval");
  const tab = await chromium.restartWithHiddenTab(chat.page.url());
  await bridge.answer("y");
  await expect.poll(() => bridge.asked).toBe(2);

  await tab.whileFrozen(async () => {
    await bridge.answer("y");
    await expect.poll(async () => (await turns())[1].delivery).toBe("pending");
  });
  await expect.poll(async () => (await turns())[1].delivery).toBe("delivered");
  await tab.whileFrozen(async () => open());
  await bridge.answer("y");
  await expect.poll(() => site.received).toHaveLength(4);
  expect(site.receivedHidden).toEqual(site.received.slice(1));
  expect(await bridge.read("log.txt")).toBe("one\ntwo\nthree\n");
});
