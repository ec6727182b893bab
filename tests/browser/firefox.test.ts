import { expect, onTestFinished, test } from "vitest";
import { call, gate, startSite } from "../sites";
import { startBridge } from "./bridge";
import { launchFirefox, openChat, openPopup } from "./firefox";

const SOURCE = "function greet() {\n\treturn '你好 🌱';\n}\n";
const EDIT = "<<<<<<< SEARCH\nfunction greet() {\n=======\nfunction welcome() {\n>>>>>>> REPLACE";

test("in Firefox the extension pairs, and the model reads, edits after approval, and finishes", async () => {
  const held = gate();
  const model = [
    { text: call("read_file", { path: "a.js" }), hold: held.hold },
    call("edit_file", { path: "a.js" }, EDIT),
    "Done.",
  ];
  const site = await startSite((process.env.FFSITE as any) ?? "chatgpt", model);
  onTestFinished(() => site.close());
  const bridge = await startBridge({ files: { "a.js": SOURCE } });
  onTestFinished(() => bridge.close());
  const firefox = await launchFirefox(site);
  onTestFinished(() => firefox.close());

  const chat = await openChat(firefox, site);
  const popup = await openPopup(chat);
  await popup.locator("button::-p-text(I understand)").click();
  await popup.locator("summary::-p-text(Settings)").click();
  await popup.locator('xpath///label[contains(., "Bridge port")]/input').fill(String(bridge.port));
  await popup.keyboard.press("Tab");
  await popup.locator("button::-p-text(Connect)").click();
  await bridge.answer("y");
  await popup.waitForSelector("::-p-text(Connected)");

  await chat.bringToFront();
  const shown = () => chat.$eval("codedrop-dock >>> .dock", (dock) => dock.getAttribute("data-status"));
  const status = (kind: string) => expect.poll(shown, { interval: 200 }).toBe(kind);
  await status("idle");
  await chat.locator('[aria-label="Message"]').click();
  await chat.keyboard.type("Rename greet");
  await chat.locator("codedrop-dock >>> .agent-send").click();
  // Other tabs learn from this lock that a reply is arriving.
  await expect.poll(() => chat.evaluate(async () => (await navigator.locks.query()).held?.length)).toBeGreaterThan(0);
  held.open();
  await status("approval");
  await chat.reload();
  await status("approval");
  await bridge.answer("y");
  await status("finished");

  expect(await bridge.read("a.js")).toBe(SOURCE.replace("greet", "welcome"));
  const turns = await bridge.turns(site.received[0]);
  expect(turns.map(({ source }) => source)).toEqual(["stream", "stream", "stream"]);
  expect(site.received.slice(1).map((it) => it.trim())).toEqual(
    turns.slice(0, 2).map(({ message }) => message?.trim()),
  );
  expect(await chat.$$("codedrop-card >>> .card")).toHaveLength(2);
});
