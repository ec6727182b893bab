import { expect } from "vitest";
import { appBinary, type App } from "./rig/app";
import { test } from "./rig/fixtures";
import type { Project } from "./rig/project";
import { call, command, edit } from "./rig/replies";

async function begin({ main }: App, project: Project) {
  await project.show("Copy and paste");
  await main.fill("What should the model do?", "Change the word");
  await main.click("Make the first message");
  await main.sees("To the chat: the first message");
}

async function paste({ main }: App, reply: string) {
  await main.fill("Paste the model’s whole reply", reply);
  await main.click("Run the reply");
}

async function pasteEdit(app: App) {
  await paste(app, edit("a.txt", "old", "new"));
  await (await app.dialog("Pasted reply wants to change files")).click("Approve");
  await app.main.sees("[Tool Result]");
}

async function request({ main }: App, text: string) {
  await main.fill("A further request", text);
  await main.click("Make the message");
}

/** Copies the message once it holds `text`, and gives all of it. */
async function copy({ main, desktop }: App, text: string) {
  await expect.poll(() => main.evaluate(`return document.querySelector(".box pre")?.textContent`)).toContain(text);
  await main.evaluate(`document.querySelector(".toast button")?.click()`);
  // The notice comes once the engine knows of the copy, and goes by itself.
  await main.evaluate(`
    window.copied = false;
    const toast = document.querySelector(".toast");
    new MutationObserver(() => (copied ||= toast.textContent.includes("Copied")))
      .observe(toast, { childList: true, characterData: true, subtree: true });`);
  await main.click("Copy message");
  await expect.poll(() => main.evaluate("return copied")).toBe(true);
  await expect.poll(desktop.clipboard).toContain(text);
  return desktop.clipboard();
}

async function undo({ main }: App) {
  await main.click("History");
  await main.click("Undo…");
  await main.click("Undo");
  await main.click("Copy and paste");
}

const count = (message: string, text: string) => message.split(text).length - 1;

test("a result that was never copied goes with the next request, once", async ({ app, open }) => {
  await begin(app, (await open({ "a.txt": "old\n" })).project);
  await pasteEdit(app);
  await request(app, "Now the tests");
  expect(await copy(app, "Now the tests")).toMatch(/edit_file[^]*Now the tests/);
  await request(app, "And the docs");
  expect(await copy(app, "And the docs")).not.toContain("edit_file");
});

test("a result that the chat went on without goes with the next result", async ({ app, open }) => {
  await begin(app, (await open({ "a.txt": "old\n", "b.txt": "the second file\n" })).project);
  await pasteEdit(app);
  await paste(app, call("read_file", { path: "b.txt" }));
  expect(await copy(app, "the second file")).toContain("edit_file");
});

test("an undo joins the result that waits, and is told once", async ({ app, open }) => {
  await begin(app, (await open({ "a.txt": "old\n" })).project);
  await pasteEdit(app);
  await undo(app);
  const message = await copy(app, "The user undid");
  expect([count(message, "edit_file"), count(message, "The user undid")]).toEqual([1, 1]);
  await paste(app, call("list_dir", { path: "." }));
  expect(await copy(app, "list_dir")).not.toMatch(/undid|edit_file/);
});

test("an undo joins a request that is made and not yet copied", async ({ app, open }) => {
  await begin(app, (await open({ "a.txt": "old\n" })).project);
  await pasteEdit(app);
  await copy(app, "edit_file");
  await request(app, "Now the tests");
  await app.main.sees("To the chat: your request");
  await undo(app);
  expect(await copy(app, "The user undid")).toMatch(/^The user undid.*a\.txt\s+Now the tests/);
  await request(app, "And the docs");
  expect(await copy(app, "And the docs")).not.toContain("undid");
});

test("the files that the first message quotes are listed, and can be left out", async ({ app, open }) => {
  const { main } = app;
  const { project } = await open({
    "prices.py": "def round_price(cents):\n    return cents // 100 * 100\n",
    "cart.py": "from prices import round_price\n\ndef total(items):\n    return round_price(sum(items))\n",
  });
  await project.show("Copy and paste");
  await main.fill("What should the model do?", "round_price is wrong in total");
  expect(await main.isTicked("prices.py")).toBe(true);
  await main.click("cart.py");
  await main.click("Make the first message");
  await main.sees("It quotes 1 file: prices.py");
  expect(await copy(app, "cents // 100")).not.toContain("sum(items)");

  await main.click("New conversation");
  await main.click("Quote the code");
  await main.fill("What should the model do?", "round_price is still wrong");
  await main.click("Make the first message");
  expect(await copy(app, "still wrong")).not.toContain("cents // 100");
});

test("the global shortcut runs the clipboard's reply once, and puts the result there", async ({
  app,
  desktop,
  open,
}) => {
  const { main } = app;
  const { project } = await open({ "log.txt": "", "wait.sh": "until [ -e go ]; do sleep 0.05; done\n" });
  const told = () => desktop.tray.notifications.map(({ title }) => title);
  async function press(answer: string, keys = "alt+shift+v") {
    const before = told().length;
    await desktop.press(keys);
    await expect.poll(() => told().slice(before).join()).toContain(answer);
  }
  await begin(app, project);
  await main.sees("copy the reply and press Alt+Shift+V");
  await copy(app, "Change the word");
  await press("holds CodeDrop’s message");
  await desktop.copy("my password");
  await press("no reply with a call");
  expect(await desktop.clipboard()).toBe("my password");

  const reply = call("append_file", { path: "log.txt", content: "一行\n" }) + command("sh wait.sh");
  await desktop.copy(reply);
  await desktop.press("alt+shift+v", "alt+shift+v");
  await (await app.dialog("log.txt")).click("Approve");
  await main.sees("The calls are running");
  await press("still running");
  for (const request of ["Never mind", "Use tabs"]) {
    await main.fill("A further request", request);
    await main.click("Send with the result");
    await expect
      .poll(() => main.evaluate(`return document.querySelector("main ul.divided").innerText`))
      .toContain(request);
  }
  await main.click("Withdraw");
  await expect.poll(main.text).not.toContain("Never mind");
  project.write("go", "");
  await expect.poll(desktop.clipboard).toMatch(/^\[Tool Result\][^]*append_file log.txt: ok[^]*Use tabs$/);
  const result = await desktop.clipboard();
  expect(result).not.toContain("Never mind");
  await expect.poll(() => told().at(-1)).toContain("The result is on the clipboard");
  await press("holds CodeDrop’s message");
  await desktop.copy(reply);
  await press("has run already");
  expect([await desktop.clipboard(), project.read("log.txt")]).toEqual([result, "一行\n"]);

  async function setKeys(keys: string) {
    await main.fill("Shortcut for copy and paste", keys);
    await main.evaluate("document.activeElement.blur()");
  }
  await main.click("Settings");
  // The window manager has this one.
  await setKeys("Alt+F4");
  await main.sees("Alt+F4 could not be registered");
  await setKeys("Shift+V");
  await main.sees("Shift+V is no shortcut");
  await setKeys("Ctrl+Alt+R");
  await main.sees("From any window");
  await desktop.copy(call("read_file", { path: "log.txt" }));
  await press("The result is on the clipboard", "ctrl+alt+r");
  expect(await desktop.clipboard()).toMatch(/read_file[^]*一行/);
  expect(await desktop.clipboard()).not.toContain("Use tabs");

  await desktop.copy(call("finish", { summary: "Done" }));
  await desktop.run(appBinary, "--run-clipboard");
  await expect.poll(() => told().join()).toContain("nothing to paste");
});

test("a conversation that the first release kept in its window goes on", async ({ app, client, open }) => {
  const { project } = await open({ "a.txt": "the first file\n" });
  const projectId = (await client.json("projects")).projects.find(({ name }) => name === project.name).id;
  const start = `return __TAURI_INTERNALS__.invoke("start_conversation", { start: { project: arguments[0] } })`;
  const { id } = await app.main.evaluate(start, projectId);
  const stored = JSON.stringify({ conversation: id, made: { purpose: "first", text: "An earlier message" } });
  await app.main.evaluate(`localStorage.setItem(arguments[0], arguments[1])`, `paste.${projectId}`, stored);
  await project.show("Copy and paste");
  await app.main.sees("An earlier message");
  await paste(app, call("read_file", { path: "a.txt" }));
  await copy(app, "the first file");
});
