import { expect, test } from "vitest";
import { call, gate, type SiteName } from "../sites";
import { findings, pointAt, pressPointAt } from "./chat-tab";
import { append, readLog, scene } from "./scene";

const CODE = "def f():\n\treturn '<b>你好</b>'\n\n\n# ```not a fence\nf()\n# the last line\n";

test.for<SiteName>(["chatgpt", "chatgpt-classic", "deepseek"])(
  "on %s with no stream and no Copy button the page is read, and the change asks",
  async (name) => {
    const model = [
      { thinking: append("thought"), text: `Here:\n\n${call("write_file", { path: "f.py" }, CODE)}` },
      "Done.",
    ];
    const { bridge, chat, turns } = await scene(name, model, { movedApi: true, noCopy: true });
    await chat.agentSend("Write it");
    await bridge.answer("y");
    await chat.waitForStatus("finished");
    expect([await bridge.read("f.py"), await bridge.read("log.txt")]).toEqual([CODE, ""]);
    expect((await turns()).map(({ source }) => source)).toEqual(["page", "page"]);
    expect(await chat.cards.count()).toBe(1);
  },
);

test("with no stream, the reply's Copy button gives all of its code, and the clipboard stays the user's", async () => {
  const { hold, open } = gate();
  const model = [{ text: call("write_file", { path: "f.py" }, CODE), hold }, "Done."];
  const { bridge, chromium, chat, turns } = await scene("chatgpt", model, { movedApi: true, codeEditor: true });
  await chromium.context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const clipboard = () => chat.page.evaluate(() => navigator.clipboard.readText());
  await chat.page.evaluate(() => navigator.clipboard.writeText("The user's own"));
  await chat.agentSend("Write it");
  await chat.waitForStatus("replying");
  open();
  await chat.waitForStatus("finished");
  expect([await bridge.read("f.py"), bridge.asked, (await turns())[0].source]).toEqual([CODE, 0, "copy"]);
  expect(await clipboard()).toBe("The user's own");

  await chat.pressOnSite("Copy reply");
  await expect.poll(clipboard).toBe("Done.");
});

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
  const { site, bridge, chat } = await scene("chatgpt", model, {
    movedApi: true,
    noCopy: true,
    codeEditor: true,
    approveAll: true,
  });
  await chat.agentSend("Write it");
  await chat.waitForStatus("partial");
  expect(await bridge.read("log.txt")).toBe("");
  await chat.pressOnSite("Take by hand");
  await chat.press("Paste reply");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe(CODE);
  expect(site.received).toHaveLength(2);
});

test("with every selector changed, the controls are found by what they do, and pointing lasts", async () => {
  const model = [readLog, append("one"), "Done.", append("two"), "Done again."];
  const { site, bridge, chromium, chat } = await scene("deepseek-redesigned", model);
  await chat.waitForStatus("idle");
  await chat.agentSend("Add a line");
  await chat.waitForStatus("finished");

  for (const [need, target] of [
    ["composer", chat.composer],
    ["send", chat.siteButton],
    ["replies", chat.page.getByText("Done.")],
  ] as const) {
    await pressPointAt(await chromium.openPopup(), need);
    await pointAt(chat, target);
  }
  await chat.page.reload();
  await chat.waitForStatus("finished");
  const popup = await chromium.openPopup();
  await expect.poll(() => findings(popup)).toMatchObject({ composer: "pointed", send: "pointed", replies: "pointed" });
  await chat.agentSend("And another");
  await expect.poll(() => site.received).toHaveLength(5);
  expect([await bridge.read("log.txt"), site.stops]).toEqual(["one\ntwo\n", 0]);
});

test("where two buttons may be Send, neither is pressed: the user points, or copies the message", async () => {
  const { site, bridge, chat, turns } = await scene("deepseek-redesigned", [append("one"), "Done."]);
  await chat.waitForStatus("idle");
  await chat.composer.fill("Add a line");
  await chat.siteButton.evaluate((button) => {
    const decoy = document.createElement("span");
    decoy.innerHTML = `<button type="button" aria-label="Send to a colleague">☺</button>`.repeat(2);
    button.before(decoy);
  });
  await chat.dock.locator(".agent-send").click();
  await chat.waitForStatus("noSend");
  expect(site.received).toEqual([]);
  await chat.siteButton.click();
  await expect.poll(() => bridge.read("log.txt")).toBe("one\n");
  await expect.poll(() => chat.draft()).toContain("append_file log.txt: ok");
  await chat.waitForStatus("noSend");

  await chat.composer.fill("");
  await chat.press("Copy message");
  await chat.dock.getByText("Copied.").waitFor();
  await chat.composer.press("ControlOrMeta+V");
  await chat.siteButton.click();
  await chat.waitForStatus("finished");
  expect((await turns())[0].delivery).toBe("delivered");

  await chat.agentSend("Thank you");
  await chat.press("Point at Send");
  await pointAt(chat, chat.siteButton);
  await expect.poll(() => site.received).toHaveLength(3);
});

test("the self-check finds all that it needs, and its report has no chat text or token", async () => {
  const { bridge, chromium, chat } = await scene("deepseek", [`A secret plan.\n\n${readLog}`, "Done."]);
  await chat.agentSend("A secret request");
  await chat.waitForStatus("finished");
  const popup = await chromium.openPopup();
  const all = { composer: "found", send: "found", stream: "found", replies: "found" };
  await expect.poll(() => findings(popup)).toMatchObject({ ...all, bridge: "found" });

  await popup.getByRole("button", { name: "Copy report" }).click();
  await popup.getByText("Copied.").waitFor();
  const report = await popup.evaluate(() => navigator.clipboard.readText());
  expect(JSON.parse(report)).toMatchObject({ site: "deepseek", findings: all, turns: { stream: 2 } });
  for (const hidden of ["secret", "log.txt", "garden", bridge.token, chat.page.url()])
    expect(report).not.toContain(hidden);
});
