import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { launchChromium } from "../browser/chromium";
import { App } from "../desktop/rig/app";
import { freshTest as test } from "../desktop/rig/fixtures";
import { Project } from "../desktop/rig/project";
import { call } from "../desktop/rig/replies";
import { mend, mendedCart, shop } from "../desktop/rig/shop";
import { until } from "../desktop/rig/wait";
import { startSite } from "../sites";

const fromDeb = process.env.CODEDROP_INSTALLED_BY === "deb";

/** Starts the app, presses the button for the extension's folder, and gives what the file manager was to open. */
async function revealedFolder(app: App): Promise<string> {
  const tools = new Project(app, "tools", { "xdg-open": `#!/bin/sh\nprintf %s "$1" > "$0.args"\n` });
  chmodSync(join(tools.root, "xdg-open"), 0o755);
  await app.start({ PATH: `${tools.root}:${process.env.PATH}` });
  await app.main.click("Show folder");
  return until("the file manager", () => tools.read("xdg-open.args"));
}

test("the extension that the app reveals lets a chat mend a test, and the command line takes that back", async ({
  desktop,
}) => {
  const app = new App(desktop);
  const extension = await revealedFolder(app);
  expect(extension).toBe(fromDeb ? "/usr/share/codedrop/extension" : join(app.data, "chrome-extension"));
  await app.main.sees(extension);
  const { version } = JSON.parse(readFileSync(join(extension, "manifest.json"), "utf8")) as { version: string };
  expect(await app.cli("--version")).toBe(`codedrop ${version}`);

  const project = await new Project(app, "shop", shop).add();
  const site = await startSite("chatgpt", [call("read_file", { path: "src/cart.js" }), mend.join("\n\n"), "Done."]);
  onTestFinished(() => site.close());
  const browser = await launchChromium([site], { installed: extension });
  onTestFinished(() => browser.close());
  await browser.pair(app.port, async (code) => (await app.dialog(code)).click("Connect"));
  const tab = await browser.openChat(site);
  await tab.agentSend("Mend the cart.");
  const dialog = await app.dialog("node --test");
  expect(project.read("src/cart.js")).toBe(shop["src/cart.js"]);
  await dialog.click("Approve");
  await tab.waitForStatus("finished");
  expect(site.received[1]).toContain("export class Cart");
  expect(site.received[2]).toMatch(/pass 1[^]*fail 0/);
  expect(project.read("src/cart.js")).toBe(mendedCart);

  await app.cli("undo", "--cwd", project.root);
  for (const [path, content] of Object.entries(shop)) expect(project.read(path)).toBe(content);
  await app.stop();
});

if (!fromDeb) {
  test("an unpacked extension of another version is renewed where it is", async ({ desktop }) => {
    const app = new App(desktop);
    const extension = await revealedFolder(app);
    await app.stop();
    const files = ["manifest.json", "background.js"].map((name) => join(extension, name));
    const read = () => files.map((file) => readFileSync(file, "utf8"));
    const current = read();
    writeFileSync(join(extension, "manifest.json"), `{ "version": "0.0.1" }`);
    rmSync(join(extension, "background.js"));

    expect(await revealedFolder(app)).toBe(extension);
    expect(read()).toEqual(current);
    await app.stop();
  });
}
