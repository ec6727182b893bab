import { expect } from "vitest";
import { test } from "./rig/fixtures";
import { edit } from "./rig/replies";

test("a new syntax error is shown before the user approves", async ({ app, open }) => {
  const { reply } = await open({ "a.py": "def area(w, h):\n    return w * h\n" });
  await reply(edit("a.py", "w * h", "(w * h"));
  await (await app.dialog("wants to change files")).sees("A new syntax error in a.py");
});
