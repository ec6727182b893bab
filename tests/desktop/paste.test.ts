import { expect } from "vitest";
import type { App } from "./rig/app";
import { test } from "./rig/fixtures";
import type { Project } from "./rig/project";
import { call, edit } from "./rig/replies";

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
