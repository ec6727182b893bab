import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { launchChromium } from "../browser/chromium";
import { startSite } from "../sites";
import { App, dialogTitle } from "./rig/app";
import { freshTest as test } from "./rig/fixtures";
import { Project } from "./rig/project";
import { call, edit, numbered } from "./rig/replies";
import { mend, mendedCart, shop } from "./rig/shop";

const files = {
  ...shop,
  "README.md": `# Shop\n${numbered(20, (number) => `Line ${number}.`)}`,
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test test/cart.test.js" } }),
};
const [said, ...mendsOfCart] = mend.slice(0, 3);
const emptyCartTest = `\ntest("an empty cart costs nothing", () => assert.equal(new Cart().total("DE"), 0));\n`;

test("a four-file change with a typo and a declined hunk takes two dialogs, and its undo keeps the user's line", async ({
  desktop,
}) => {
  const app = new App(desktop);
  const tools = new Project(app, "tools", { "xdg-open": `#!/bin/sh\nprintf %s "$1" > "$0.args"\n` });
  chmodSync(join(tools.root, "xdg-open"), 0o755);
  await app.start({ PATH: `${tools.root}:${process.env.PATH}` });
  const project = await new Project(app, "shop", files).add();
  const site = await startSite("chatgpt", [
    [
      said,
      ...mendsOfCart,
      edit("README.md", "# Shop", "# The shop"),
      edit("README.md", "Line 20.", "Totals are whole cents."),
      edit("CHANGELOG.md", "- Add the cart.", "- Add the cart.\n- Count a product that is added twise"),
      call("append_file", { path: "test/cart.test.js", content: emptyCartTest }),
      call("run_tests"),
    ].join("\n\n"),
    `The title stays, then. Now the tests.\n\n${call("run_tests")}\n${call("finish", { summary: "Both tests pass." })}`,
  ]);
  onTestFinished(() => site.close());
  const chromium = await launchChromium([site]);
  onTestFinished(() => chromium.close());
  await chromium.pair(app.port, async (code) => (await app.dialog(code)).click("Connect"));
  const questions = () => desktop.tray.notifications.filter(({ title }) => title === "ChatGPT asks in shop").length;

  const chat = await chromium.openChat(site);
  await chat.agentSend("The cart test fails. Please mend it.");
  const dialog = await app.dialog("twise");
  await dialog.offers("Approve");
  await desktop.activate(dialogTitle);
  await dialog.click("Edit CHANGELOG.md");
  await expect.poll(() => dialog.evaluate("return document.activeElement.ariaLabel")).toContain("CHANGELOG.md");
  await desktop.press("End", "BackSpace", "BackSpace", "c", "e");
  await dialog.sees("added twice");
  await dialog.click("Done");
  await dialog.sees("Edited by you");
  await dialog.click("README.md: Hunk 1 of 2");
  await dialog.click("Approve ticked");
  await (await app.dialog("The title stays, then.")).click("Approve");
  await chat.waitForStatus("finished");

  const paths = ["src/cart.js", "README.md", "CHANGELOG.md", "test/cart.test.js"] as const;
  expect(paths.map(project.read)).toEqual([
    mendedCart,
    files["README.md"].replace("Line 20.", "Totals are whole cents."),
    `${files["CHANGELOG.md"]}- Count a product that is added twice\r\n`,
    files["test/cart.test.js"] + emptyCartTest,
  ]);
  expect(site.received[1]).toContain("+- Count a product that is added twice");

  const outcome = "4 files, +7 −3, checks pass";
  await chat.page.getByRole("button", { name: outcome }).click();
  await app.main.sees("All tasks");
  await app.main.sees(outcome);
  await app.main.click("Open the chat");
  await expect.poll(() => tools.read("xdg-open.args")).toBe(chat.page.url());

  const withMyLine = (text: string) => text.replace(/^.*/, "$& // Mine.");
  project.write("src/cart.js", withMyLine(mendedCart));
  await app.main.click("Undo task…");
  await app.main.sees("Those by you stay.");
  await app.main.click("Undo");
  await app.main.sees("This task is undone");
  expect(paths.map(project.read)).toEqual([withMyLine(files["src/cart.js"]), ...paths.slice(1).map((it) => files[it])]);
  expect(questions()).toBe(2);
  await app.stop();
});
