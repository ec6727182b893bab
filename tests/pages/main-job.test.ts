import { expect, onTestFinished } from "vitest";
import { launchChromium } from "../browser/chromium";
import { freshTest as test } from "../desktop/rig/fixtures";
import { Project } from "../desktop/rig/project";
import { call, gate } from "../sites";
import { startPage } from ".";
import { LIGHTEST_PAGE, type PageName } from "./install";

const PAGES = (process.env.CODEDROP_PAGES ?? LIGHTEST_PAGE).split(",") as PageName[];

const SOURCE = "export function add(a, b) {\n\t// a_b * <c>,  by https://example.com\n\n\treturn a - b;\n}\n";
const MENDED = "\tif (!b) {\n\t\treturn a; // ``` 你好\n\t}\n\n\treturn a + b;";
const FILES = {
  "package.json": `{ "type": "module" }\n`,
  "add.js": SOURCE,
  "add.test.js": [
    `import assert from "node:assert";`,
    `import test from "node:test";`,
    `import { add } from "./add.js";`,
    `test("add", () => assert.equal(add(1, 2), 3));`,
  ].join("\n"),
  "log.txt": "",
};

const append = (line: string) => call("append_file", { path: "log.txt" }, line);
const thinking = `I could do this:\n\n${append("thought")}`;
const edit = call(
  "edit_file",
  { path: "add.js" },
  `<<<<<<< SEARCH\n\treturn a - b;\n=======\n${MENDED}\n>>>>>>> REPLACE`,
);

test.for(PAGES)("on %s one request reads, edits and tests, through a reload", async (name, { app }) => {
  const project = await new Project(app, "sums", FILES).add();
  const { hold, open } = gate();
  const site = await startPage(name, [
    { thinking, text: `I will read it.\n\n${call("read_file", { path: "add.js" })}`, hold },
    { thinking, text: `It subtracts.\n\n${edit}\n\n${append("once")}` },
    `Now the test.\n\n${call("run_command", { command: "node --test add.test.js" })}`,
    "The test passes.",
  ]);
  onTestFinished(() => site.close());
  const chromium = await launchChromium([site]);
  onTestFinished(() => chromium.close());
  await chromium.pair(app.port, async (code) => (await app.dialog(code)).click("Connect"));

  const chat = await chromium.openChat(site);
  const { page } = chat;
  // A real page is many times heavier than a stand-in, and each wait here spans whole turns.
  page.setDefaultTimeout(300_000);
  // Open WebUI greets a new user with its release notes.
  await page.addLocatorHandler(page.getByRole("button", { name: "Okay, Let's Go!" }), (button) => button.click());
  await chromium.useOnSite(chat);
  await page.bringToFront();
  await page.locator('textarea:visible, [contenteditable="true"]:visible').fill("Mend add");
  await chat.dock.locator(".agent-send").click();
  await page.evaluate(() => navigator.clipboard.writeText("The user's own"));
  await chat.waitForStatus("replying");
  open();

  await chat.waitForStatus("approval");
  const dialog = await app.dialog("It subtracts.");
  expect(project.read("add.js")).toBe(SOURCE);
  await page.reload();
  await chat.waitForStatus("approval");
  await dialog.click("Approve");
  await expect.poll(() => site.received.length, { timeout: 300_000 }).toBe(3);
  await chat.waitForStatus("approval");
  await (await app.dialog("Now the test.")).click("Approve");
  await chat.waitForStatus("finished");

  expect(site.received).toEqual([
    expect.stringContaining("Mend add"),
    expect.stringContaining(`\n${SOURCE}`),
    expect.stringContaining("edit_file add.js: ok"),
    expect.stringMatching(/pass 1[^]*fail 0/),
  ]);
  expect(project.read("add.js")).toBe(SOURCE.replace("\treturn a - b;", MENDED));
  expect(project.read("log.txt")).toBe("once\n");
  await chromium.context.grantPermissions(["clipboard-read"]);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("The user's own");

  const popup = await chromium.openPopup();
  await popup.getByRole("button", { name: "Copy report" }).click();
  await popup.getByText("Copied.").waitFor();
  const report = JSON.parse(await popup.evaluate(() => navigator.clipboard.readText()));
  // Chainlit forgets its chat on a reload, and the other two do not. Only Open WebUI's composer alters text.
  expect(site.received[2].includes("has lost our chat")).toBe(name === "chainlit");
  expect(report).toMatchObject({
    findings: { composer: "found", stop: "found", replies: "found", copy: "found" },
    form: name === "open-webui" ? "code" : "plain",
    lastRequest: "intact",
    turns: { copy: 4 },
  });
});
