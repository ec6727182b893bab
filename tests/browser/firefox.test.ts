import { expect, onTestFinished, test } from "vitest";
import { call, gate, startSite, type SiteName } from "../sites";
import { startBridge } from "./bridge";
import { launchFirefox, openChat, openPopup } from "./firefox";

const SOURCE = "function greet() {\n\treturn '你好 🌱';\n}\n";
const EDIT = "<<<<<<< SEARCH\nfunction greet() {\n=======\nfunction welcome() {\n>>>>>>> REPLACE";

test.for<[SiteName, source: string, label: string]>([
  ["claude-october", "stream", "Claude.ai"],
  ["kimi", "copy", "Kimi"],
])("in Firefox, on %s, the model reads, edits after approval, and finishes", async ([name, source, label]) => {
  const rest = gate();
  const read = { text: call("read_file", { path: "a.js" }), hold: rest.hold };
  const site = await startSite(name, [read, call("edit_file", { path: "a.js" }, EDIT), "Done."]);
  onTestFinished(() => site.close());
  const bridge = await startBridge({ files: { "a.js": SOURCE } });
  onTestFinished(() => bridge.close());
  const firefox = await launchFirefox(site);
  onTestFinished(() => firefox.close());

  // The stand-in answers to any name, and this one needs no turning on.
  const chat = await openChat(firefox, "https://chatgpt.com/");
  const popup = await openPopup(chat);
  const field = (label: string) => popup.locator(`xpath///label[contains(., "${label}")]/input`);
  await popup.locator("button::-p-text(I understand)").click();
  await popup.locator("summary::-p-text(Settings)").click();
  await field("Bridge port").fill(String(bridge.port));
  await field("Pause between sends").fill("0");
  await popup.keyboard.press("Tab");
  await popup.locator("button::-p-text(Connect)").click();
  await bridge.answer("y");
  await popup.waitForSelector("::-p-text(Connected)");
  await field(label).click();

  const status = (kind: string, tab = chat) => {
    const shown = () => tab.$eval("codedrop-dock >>> .dock", (dock) => dock.getAttribute("data-status"));
    return expect.poll(shown, { interval: 200 }).toBe(kind);
  };
  await chat.bringToFront();
  await chat.goto(site.url);
  await status("idle");
  await chat.locator('[aria-label="Message"]').click();
  await chat.keyboard.type("Rename greet");
  await chat.locator("codedrop-dock >>> .agent-send").click();
  await status("replying");
  if (source === "stream") {
    await expect.poll(() => chat.evaluate(() => location.pathname)).not.toBe("/");
    const second = await openChat(firefox, await chat.evaluate(() => location.href));
    await status("otherTab", second);
    await second.close();
    await chat.bringToFront();
  }
  rest.open();
  await status("approval");
  await chat.reload();
  await status("approval");
  await bridge.answer("y");
  await status("finished");

  expect(await bridge.read("a.js")).toBe(SOURCE.replace("greet", "welcome"));
  const turns = await bridge.turns(site.received[0]);
  expect(turns.map((turn) => turn.source)).toEqual([source, source, source]);
  const results = turns.slice(0, 2).map(({ message }) => message?.trim());
  expect(site.received.slice(1).map((it) => it.trim())).toEqual(results);
  expect(await chat.$$("codedrop-card >>> .card")).toHaveLength(2);
});
