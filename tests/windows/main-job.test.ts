// The extension in Chromium, against `codedrop.exe serve` in a console under Wine.

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scene } from "../browser/scene";
import { call } from "../sites";

/** Node can only decode GBK, so each character is looked for among the codes of its Chinese characters. */
function gbk(text: string): Buffer {
  const decoder = new TextDecoder("gbk");
  const codes = Array.from({ length: 40 * 94 }, (_, at) => Buffer.of(0xb0 + Math.floor(at / 94), 0xa1 + (at % 94)));
  return Buffer.concat([...text].map((char) => codes.find((it) => decoder.decode(it) === char) ?? Buffer.from(char)));
}

const replacing = (path: string, old: string, text: string) =>
  call("edit_file", { path }, `<<<<<<< SEARCH\n${old}\n=======\n${text}\n>>>>>>> REPLACE`);

const SOURCE =
  "# coding: gbk\r\n# 把购物车里所有商品的价格加在一起 并且返回给用户看的一行文字\r\ndef total(prices):\r\n    return f'合计金额 {sum(prices) + 1}'\r\n";
const TEST = "from 源码.cart import total\r\nassert total([1, 2]) == '总计 3'\r\nprint('✓', total([1, 2]))\r\n";
const NOTES = "# 购物车\r\n\r\n待修复\r\n";

test("the model reads, edits and tests after approval, and its work is undone byte for byte", async () => {
  const files = { "源码/cart.py": gbk(SOURCE), "check.py": TEST, "说明.md": NOTES };
  const { site, bridge, chat, turns } = await scene(
    "deepseek",
    [
      `${call("list_dir", { path: "." })}\n\n${call("read_file", { path: "源码\\cart.py" })}`,
      [
        replacing("源码\\cart.py", "    return f'合计金额 {sum(prices) + 1}'", "    return f'总计 {sum(prices)}'"),
        replacing("说明.md", "待修复", "已修复\n不再多算"),
        call("run_command", { command: "python -B check.py", timeout: "120" }),
      ].join("\n\n"),
      "修好了。",
      call("undo_last", { count: "9" }),
      "已撤销。",
    ],
    { mode: "default", folder: "我的 项目", files },
  );
  const bytes = (path: string) => readFile(join(bridge.project, path));

  // It is typed before any question, so it answers none. If it did, the change would be rejected.
  bridge.typeAhead("n");
  await chat.agentSend("合计多算了 1");
  await chat.waitForStatus("approval");
  expect(site.received[0]).toContain("Windows in PowerShell 7");
  expect(site.received[1]).toContain("合计金额");
  await expect.poll(() => bridge.asked).toBeGreaterThan(0);
  expect(await bytes("源码/cart.py")).toEqual(gbk(SOURCE));
  await bridge.answer("y");
  await chat.waitForStatus("finished");

  expect(await bytes("源码/cart.py")).toEqual(gbk(SOURCE.replace("合计金额", "总计").replace(" + 1", "")));
  expect(await bridge.read("说明.md")).toBe("# 购物车\r\n\r\n已修复\r\n不再多算\r\n");
  expect(site.received[2]).toContain("✓ 总计 3");
  expect((await turns()).map((turn) => turn.delivery)).toEqual(["delivered", "delivered", "none"]);
  expect(await chat.dock.locator(".agent-send").innerText()).toContain("我的 项目");

  await chat.agentSend("撤销");
  await bridge.answer("y");
  await expect.poll(turns).toHaveLength(5);
  expect([await bytes("源码/cart.py"), await bridge.read("说明.md")]).toEqual([gbk(SOURCE), NOTES]);
  expect((await readdir(bridge.project)).sort()).toEqual(["check.py", "log.txt", "源码", "说明.md"]);
});
