import { expect } from "vitest";
import { test } from "./rig/fixtures";
import { call, edit } from "./rig/replies";
import { mend, shop } from "./rig/shop";

test("a new syntax error is shown before the user approves", async ({ app, open }) => {
  const { reply } = await open({ "a.py": "def area(w, h):\n    return w * h\n" });
  await reply(edit("a.py", "w * h", "(w * h"));
  await (await app.dialog("wants to change files")).sees("A new syntax error in a.py");
});

test("the project's tests are offered as its check, whose result and the summary are in Activity", async ({
  app: { main },
  open,
}) => {
  const manifest = JSON.stringify({ type: "module", scripts: { test: "node --test test/cart.test.js" } });
  const { project, approved } = await open({ ...shop, "package.json": manifest });
  await project.show("Permissions");
  await main.sees("Run “npm run test” without asking");
  await main.click("Use it as the check");
  await main.offers("Remove the check");

  const finish = call("finish", { summary: "The cart counts both now." });
  await (await approved("A first try.", edit("CHANGELOG.md", "Add the", "Mend the"), finish)).done();
  await main.click("Activity");
  await expect.poll(main.text).toMatch(/Project check\s+npm run test\s+Failed/);
  expect(await main.text()).not.toContain("Task finished");

  await (await approved(mend[0], mend[1], mend[2], finish)).done();
  await expect
    .poll(main.text)
    .toMatch(/Task finished[^]*The cart counts both now\.[^]*Project check\s+npm run test\s+Done/);
});
