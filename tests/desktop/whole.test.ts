import { expect, onTestFinished } from "vitest";
import { launchChromium } from "../browser/chromium";
import { startSite } from "../sites";
import { freshTest as test } from "./rig/fixtures";
import { Project } from "./rig/project";
import { call } from "./rig/replies";
import { mend, mendedCart, runTests, shop } from "./rig/shop";

test.for(["chatgpt", "deepseek"] as const)(
  "a chat on %s mends a failing test through every real part",
  async (name, { app, desktop }) => {
    const project = await new Project(app, "shop", shop).add();
    const site = await startSite(name, [
      `I will look around.\n\n${call("list_dir", { path: "src" })}`,
      `${call("read_file", { path: "src/cart.js" })}\n${call("read_file", { path: "CHANGELOG.md" })}`,
      `First, the test as it stands.\n\n${runTests}`,
      mend.join("\n\n"),
      "The test passes now.",
    ]);
    onTestFinished(() => site.close());
    const chromium = await launchChromium([site]);
    onTestFinished(() => chromium.close());

    await chromium.pair(app.port, async (code) => (await app.dialog(code)).click("Connect"));
    const chat = await chromium.openChat(site);
    await chat.agentSend("The cart test fails. Please mend it.");
    await (await app.dialog("First, the test as it stands.")).click("Approve");
    const dialog = await app.dialog(mend[0]);
    expect(project.read("src/cart.js")).toBe(shop["src/cart.js"]);
    await dialog.click("Approve");
    await chat.waitForStatus("finished");

    expect(site.received).toEqual([
      expect.stringContaining("The cart test fails. Please mend it."),
      expect.stringContaining("tax.js"),
      expect.stringContaining("export class Cart"),
      expect.stringMatching(/fail 1/),
      expect.stringMatching(/pass 1[^]*fail 0/),
    ]);
    expect(project.read("src/cart.js")).toBe(mendedCart);
    expect(project.read("CHANGELOG.md")).toBe(`${shop["CHANGELOG.md"]}- Count a product that is added twice.\r\n`);
    expect(await desktop.bus.secretCount()).toBeGreaterThan(0);
  },
);

test("after Try it, one folder and pairing, Agent send works in that folder", async ({ app }) => {
  await app.main.click("Try it");
  await (await app.dialog("A bundled sample reply")).click("Reject");
  await new Project(app, "shop", shop).add();
  const site = await startSite("chatgpt", ["Nothing to do."]);
  onTestFinished(() => site.close());
  const chromium = await launchChromium([site]);
  onTestFinished(() => chromium.close());
  await chromium.pair(app.port, async (code) => (await app.dialog(code)).click("Connect"));
  await app.main.click("Get started");
  await app.main.sees("All set");

  await (await chromium.openChat(site)).agentSend("Look around.");
  await expect.poll(() => site.received).toEqual([expect.stringContaining("CHANGELOG.md")]);
});
