/** What goes to the chat: exactly what was meant, at a pace that the user sees, with nothing left out. */
import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import { call, gate } from "../sites";
import { setNumber } from "./chromium";
import { append, readLog, scene } from "./scene";

const SOURCE = "def f(a_b):\n\treturn a_b * 2  # <100%>\n";
const LONG_FILE = Array.from({ length: 2000 }, (_, index) => `  item(${index}, more);\n`).join("");
const readSource = call("read_file", { path: "f.py" });
const readLong = call("read_file", { path: "long.js" });

describe("a composer that alters text", () => {
  test("is told to the user, and file text then goes as an attachment", async () => {
    const options = { markdownComposer: true, fileInput: true, files: { "f.py": SOURCE } };
    const { site, chat } = await scene("deepseek", [readSource, "Done."], options);
    await chat.agentSend("Look");
    await chat.waitForStatus("finished");
    await chat.dock.getByRole("alert").getByText("altered what CodeDrop sent").waitFor();
    expect(site.attached[1]).toContain(`\n${SOURCE}`);
    expect(site.received[1]).not.toContain("return");
  });

  test("gets no edit from the altered text, and the exact text again in a form that survives", async () => {
    const overwrite = call("write_file", { path: "f.py" }, "altered");
    const options = { markdownComposer: true, files: { "f.py": SOURCE } };
    const { site, bridge, chat, turns } = await scene("deepseek", [overwrite, "Done."], options);
    await chat.agentSend("Change @f.py");
    await chat.waitForStatus("finished");
    expect(site.received[0]).not.toContain(SOURCE);
    expect([await bridge.read("f.py"), (await turns())[0].results[0].status]).toEqual([SOURCE, "error"]);
    const encoded = /The exact text is:[^]*?`\n(def.*)\n/.exec(site.received[1])[1];
    expect(`${decodeURIComponent(encoded)}\n`).toBe(SOURCE);
  });
});

test.for([true, false])("a long result goes whole as a file, or else fitted (file input: %s)", async (fileInput) => {
  const settings = (popup: Page) => setNumber(popup, "Result size", 24);
  const { site, chat } = await scene("chatgpt", [readLong, "Done."], {
    settings,
    fileInput,
    files: { "long.js": LONG_FILE },
  });
  await chat.agentSend("Look");
  await chat.waitForStatus("finished");
  expect(site.attached[1].includes(LONG_FILE)).toBe(fileInput);
  expect(site.received[1].includes("item(0, more)")).toBe(!fileInput);
  expect(site.received[1]).toMatch(fileInput ? /^\[Tool Result\][^]*attached file/ : /cut by CodeDrop/);
});

test("a result is as large as the site takes", async () => {
  const { site, chat } = await scene("deepseek", [readLong, "Done."], { files: { "long.js": LONG_FILE } });
  await chat.agentSend("Look");
  await chat.dock.getByText("2 messages").waitFor();
  await chat.waitForStatus("finished");
  expect(site.received[1]).toContain(LONG_FILE);
});

test("a fix with a passing check takes one message, whose files the user chooses, and ends in a summary", async () => {
  const files = {
    "add.js": "exports.add = (a, b) => a - b;\n",
    "add-notes.js": "exports.addPrivateNote = () => 1;\n",
    "check.js": `require("assert").equal(require("./add").add(1, 2), 3);\n`,
    ".codedrop/settings.json": JSON.stringify({ run: { check: "node check.js" } }),
  };
  const edit = call("edit_file", { path: "add.js", search: "a - b", replace: "a + b" });
  const model = [`${edit}\n\n${call("finish", { summary: "It adds now." })}`];
  const { site, chat, turns } = await scene("deepseek", model, { mode: "bypass", files });
  await chat.composer.fill("Mend add in add.js");
  await chat.dock.getByRole("button", { name: "Files to send" }).click();
  await chat.dock.getByLabel("add-notes.js").uncheck();
  await chat.dock.locator(".agent-send").click();
  await chat.dock.getByText("Finished: It adds now.").waitFor();
  await chat.dock.getByText("1 message", { exact: true }).waitFor();

  expect(site.received).toEqual([expect.stringContaining("a - b")]);
  expect(site.received[0]).not.toContain("addPrivateNote");
  expect((await turns())[0].checks).toMatchObject([{ name: "check", status: "ok" }]);
});

test("a result waits out the pause in view, and Send now ends it", async () => {
  const settings = (popup: Page) => setNumber(popup, "Pause between sends", 600);
  const { site, chat } = await scene("deepseek", [readLog, "Done."], { settings });
  await chat.agentSend("Read the log");
  await chat.dock.getByText(/Sending the results in 5\d\d s/).waitFor();
  expect([site.received.length, await chat.draft()]).toEqual([1, ""]);
  await chat.press("Send now");
  await chat.waitForStatus("finished");
});

describe("the model hears once", () => {
  const count = (texts: readonly string[], part: RegExp) => texts.filter((text) => part.test(text)).length;

  test("of a write before a stopped command, with the next request", async () => {
    const slow = call("run_command", { command: "node -e 'setInterval(() => {}, 1000)'", timeout: 600 });
    const model = [`${append("one")}\n\n${slow}`, "Noted.", "Nothing new."];
    const { site, bridge, chat, turns } = await scene("deepseek", model, { approveAll: true });
    await chat.agentSend("Add a line");
    await expect.poll(() => bridge.read("log.txt")).toBe("one\n");
    const command = chat.cards.last();
    await command.getByText("Running").click();
    await command.getByText("The output comes when the call ends").waitFor();
    await chat.press("Stop");
    await command.getByText("Stopped", { exact: true }).waitFor();

    for (const [index, request] of ["Go on", "And now?"].entries()) {
      await chat.agentSend(request);
      await expect.poll(turns).toHaveLength(index + 2);
      await chat.waitForStatus("finished");
    }
    expect(site.received[1]).toMatch(/append_file log\.txt: ok[^]*Go on/);
    expect(count(site.received, /append_file log\.txt: ok/)).toBe(1);
  });

  test("of a waiting result, when the user presses the site's own Send", async () => {
    const { site, bridge, chat } = await scene("deepseek", [append("one"), "Done."], { mode: "default" });
    await chat.agentSend("Add a line");
    await chat.waitForStatus("approval");
    await chat.composer.fill("And tidy up");
    await bridge.answer("y");
    await chat.waitForStatus("draft");
    await chat.siteButton.click();
    await chat.waitForStatus("finished");
    expect(site.received.slice(1)).toEqual([expect.stringMatching(/append_file log\.txt: ok[^]*And tidy up/)]);
  });

  test("of an undo, when the user presses Enter", async () => {
    const model = [append("one"), "Done.", "Noted.", "Nothing new."];
    const { site, bridge, chat, turns } = await scene("deepseek", model, { approveAll: true });
    await chat.agentSend("Add a line");
    await chat.waitForStatus("finished");
    await chat.cards.getByRole("button", { name: "Undo" }).click();
    await chat.waitForStatus("untold");
    expect([await bridge.read("log.txt"), await chat.cards.getByRole("button").count()]).toEqual(["", 0]);

    await chat.composer.fill("Try again");
    await chat.composer.press("Enter");
    await chat.waitForStatus("finished");
    await chat.agentSend("And now?");
    await expect.poll(turns).toHaveLength(4);
    expect(site.received[2]).toMatch(/log\.txt[^]*Try again/);
    expect(count(site.received.slice(2), /log\.txt/)).toBe(1);
  });
});

test("a notice goes away when it is no longer true", async () => {
  const { hold, open } = gate();
  const { chat } = await scene("deepseek", [{ text: "Hello.", hold }]);
  const notice = chat.dock.getByRole("alert");
  await chat.agentSend("");
  await notice.getByText("Type your request").waitFor();
  await chat.composer.fill("Say hello");
  await notice.waitFor({ state: "detached" });

  await chat.agentSend("Say hello");
  await chat.waitForStatus("replying");
  await chat.chooseFromMenu("Remind the model");
  await notice.getByText("Wait for the reply to finish").waitFor();
  open();
  await notice.waitFor({ state: "detached" });
});

test("a tab at work is neither discarded nor frozen, and may be once it has finished", async () => {
  const { bridge, chromium, chat } = await scene("deepseek", [append("one"), "Done."], { mode: "default" });
  const protections = await chromium.protectionsOf(chat.page);
  await chat.agentSend("Add a line");
  await chat.waitForStatus("approval");
  await expect.poll(protections).toEqual({ fromDiscarding: true, fromFreezing: true });
  await bridge.answer("y");
  await chat.waitForStatus("finished");
  await expect.poll(protections).toEqual({ fromDiscarding: false, fromFreezing: false });
});

test("a hidden tab does not take what is drawn for the whole reply", async () => {
  const { hold, open } = gate();
  const options = { movedApi: true, noCopy: true, approveAll: true };
  const { bridge, chromium, chat, turns } = await scene("deepseek", [{ text: append("one"), hold }, "Done."], options);
  await chat.agentSend("Add a line");
  await chat.waitForStatus("replying");
  await chromium.setHidden(chat.page, true);
  open();
  await chat.waitForStatus("hidden");
  expect(await turns()).toEqual([]);
  await chromium.setHidden(chat.page, false);
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\n");
});
