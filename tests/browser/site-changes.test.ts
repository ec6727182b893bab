import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { call, gate, type SiteName } from "../sites";
import type { ChatTab } from "./chat-tab";
import { append, readLog, scene } from "./scene";

const CODE = "def f():\n\treturn '<b>你好</b>'\n\n\n# ```not a fence\nf()\n# the last line\n";

async function pointAt({ page }: ChatTab, target: Locator): Promise<void> {
  await page.locator("codedrop-dock .pointer").waitFor();
  const { x = 0, y = 0, width = 0, height = 0 } = (await target.boundingBox()) ?? {};
  await page.mouse.click(x + width / 2, y + height / 2);
}

const findings = (popup: Page) =>
  popup
    .locator("li")
    .evaluateAll((rows) => Object.fromEntries(rows.map(({ dataset }) => [dataset.need, dataset.finding])));

test.for<SiteName>(["chatgpt", "chatgpt-classic", "deepseek"])(
  "on %s a lost stream falls back to the page, and the change asks",
  async (name) => {
    const model = [
      { thinking: append("thought"), text: `Here:\n\n${call("write_file", { path: "f.py" }, CODE)}` },
      "Done.",
    ];
    const { bridge, chat, turns } = await scene(name, model, { movedApi: true });
    await chat.agentSend("Write it");
    await bridge.answer("y");
    await chat.waitForStatus("finished");
    expect([await bridge.read("f.py"), await bridge.read("log.txt")]).toEqual([CODE, ""]);
    expect((await turns()).map(({ source }) => source)).toEqual(["page", "page"]);
    expect(await chat.cards.count()).toBe(1);
  },
);

test("a reply that the page shows as cut off does not run", async () => {
  const model = [{ text: append("one"), ending: "cutOff" as const }];
  const { chat, turns } = await scene("deepseek", model, { movedApi: true });
  await chat.agentSend("Add a line");
  await chat.waitForStatus("cutOff");
  expect(await turns()).toEqual([]);
});

test("with no stream, a reply that the user stopped runs only once it has been continued", async () => {
  const rest = gate();
  const model = [
    { text: append("one"), hold: gate().hold },
    { text: `\n\n${append("two")}`, hold: rest.hold },
    "Done.",
  ];
  const { bridge, chat, turns } = await scene("deepseek", model, { movedApi: true, approveAll: true });
  await chat.agentSend("Add lines");
  await chat.page.getByText("one", { exact: true }).waitFor();
  await chat.siteButton.click();
  await chat.waitForStatus("cutOff");
  expect(await turns()).toEqual([]);

  await chat.pressOnSite("Continue");
  await chat.waitForStatus("replying");
  rest.open();
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\ntwo\n");
});

test("code that the page shows in part is refused, and pasting the reply writes all of it", async () => {
  const model = [call("write_file", { path: "log.txt" }, CODE), "Done."];
  const { site, bridge, chat } = await scene("chatgpt", model, { movedApi: true, codeEditor: true, approveAll: true });
  await chat.agentSend("Write it");
  await chat.waitForStatus("partial");
  expect(await bridge.read("log.txt")).toBe("");
  await chat.pressOnSite("Copy reply");
  await chat.press("Paste reply");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe(CODE);
  expect(site.received).toHaveLength(2);
});

test("with every selector changed, pointing at the composer and Send gets the work done, and lasts", async () => {
  const model = [readLog, append("one"), "Done.", append("two"), "Done again."];
  const { site, bridge, chromium, chat } = await scene("deepseek-redesigned", model);
  const popup = await chromium.openPopup();
  await expect.poll(() => findings(popup)).toMatchObject({ composer: "missing", send: "missing", bridge: "found" });
  await chat.page.bringToFront();

  await chat.agentSend("Add a line");
  await pointAt(chat, chat.composer);
  await chat.dock.locator(".agent-send").click();
  await chat.press("Point at Send");
  expect(site.received).toEqual([]);
  await pointAt(chat, chat.siteButton);
  await chat.waitForStatus("finished");
  await expect
    .poll(() => findings(popup))
    .toEqual({ composer: "pointed", send: "pointed", stream: "found", replies: "missing", bridge: "found" });

  await chat.page.reload();
  await chat.waitForStatus("finished");
  await chat.agentSend("And another");
  await expect.poll(() => site.received).toHaveLength(5);
  expect([await bridge.read("log.txt"), site.stops]).toEqual(["one\ntwo\n", 0]);
});

test("with the stream and the page both lost, one click copies a message and one takes the reply", async () => {
  const { site, bridge, chat, turns } = await scene("deepseek-redesigned", [append("one"), "Done."], {
    movedApi: true,
  });
  await chat.agentSend("Add a line");
  await pointAt(chat, chat.composer);
  await chat.dock.locator(".agent-send").click();
  await chat.waitForStatus("noSend");
  await chat.siteButton.click();
  await chat.pressOnSite("Copy reply");
  await chat.press("Paste reply");
  await chat.waitForStatus("noSend");
  expect(await bridge.read("log.txt")).toBe("one\n");

  await chat.composer.fill("");
  await chat.press("Copy message");
  await chat.dock.getByText("Copied.").waitFor();
  await chat.composer.press("ControlOrMeta+V");
  await chat.siteButton.click();
  await expect.poll(() => site.received).toHaveLength(2);
  expect(site.received[1]).toMatch(/^\[Tool Result\]/);

  await chat.press("Paste reply");
  await chat.dock.getByText("CodeDrop's own message").waitFor();
  expect((await turns()).map(({ source, delivery }) => [source, delivery])).toEqual([["paste", "delivered"]]);
});

test("the self-check finds all that it needs, and its report has no chat text or token", async () => {
  const { bridge, chromium, chat } = await scene("deepseek", [`A secret plan.\n\n${readLog}`, "Done."]);
  await chat.agentSend("A secret request");
  await chat.waitForStatus("finished");
  const popup = await chromium.openPopup();
  const all = { composer: "found", send: "found", stream: "found", replies: "found" };
  await expect.poll(() => findings(popup)).toEqual({ ...all, bridge: "found" });

  await popup.getByRole("button", { name: "Copy report" }).click();
  await popup.getByText("Copied.").waitFor();
  const report = await popup.evaluate(() => navigator.clipboard.readText());
  expect(JSON.parse(report)).toMatchObject({ site: "deepseek", findings: all, turns: { stream: 2 } });
  for (const hidden of ["secret", "log.txt", "garden", bridge.token, chat.page.url()])
    expect(report).not.toContain(hidden);
});
