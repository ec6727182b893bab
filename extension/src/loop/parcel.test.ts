import { expect, test } from "vitest";
import { endsInsideBlock, partsOf } from "../fences";
import { guessChatId } from "./address";
import { markersIn, resultMarker } from "./markers";
import { alterationOf, extended, inForm, inOneLine } from "./parcel";

const marker = resultMarker("t1");
const FILE = "\tdef f(a_b):  # 100% <b>\u00a0\n\n\n    return `a` * 2 \\ https://example.com \n```\n";
const MESSAGE = `${marker}\n\n## 1. read_file f.py: ok\nf.py, lines 1-5 of 5:\n\`\`\`\`\n${FILE}\n\`\`\`\``;

const collapsingSpaces = (text: string) =>
  text
    .replace(/[^\S\n]+/g, " ")
    .replace(/^ | $/gm, "")
    .replace(/\n+/g, "\n");
const writingMarkdown = (text: string) =>
  collapsingSpaces(text)
    .replace(/[\\`*_<[#]/g, "\\$&")
    .replace(/https:\S+/g, "[$&]($&)")
    .replaceAll("\n", "\n\n");

test("a request that carries the message is intact, with other line ends and text around it", () => {
  expect(alterationOf(MESSAGE, MESSAGE, `Context\r\n${MESSAGE.replaceAll("\n", "\r\n")}`, "plain")).toBeUndefined();
});

test.for([
  ["a leading tab", (text: string) => text.replace("\t", ""), true],
  ["spaces on a blank line", (text: string) => text.replace("\n\n\n", "\n  \n\n"), true],
  ["a Markdown escape", (text: string) => text.replace("a_b", "a\\_b"), false],
  ["a cut", (text: string) => text.slice(0, -30), false],
] as const)("%s is an alteration, which names the block", ([, alter, onlySpaces]) => {
  const blocks = [MESSAGE.slice(MESSAGE.indexOf("f.py, lines"))];
  expect(alterationOf(MESSAGE, MESSAGE, alter(MESSAGE), "plain")).toEqual({ blocks, onlySpaces });
});

test.for([
  ["spaces", collapsingSpaces],
  ["encoded", writingMarkdown],
] as const)("the form %s survives a composer that the plain one does not, and decodes to the file", ([form, alter]) => {
  expect(alterationOf(MESSAGE, MESSAGE, alter(MESSAGE), "plain")?.blocks).toHaveLength(1);
  const typed = inForm(MESSAGE, marker, form);
  expect(alterationOf(MESSAGE, typed, alter(typed), form)).toBeUndefined();
  expect(decodeURIComponent(partsOf(typed)[1].text)).toBe(FILE);
});

test("a message for a one-line box keeps its markers and decodes to itself", () => {
  const line = inOneLine(MESSAGE, marker);
  expect([line.includes("\n"), markersIn(line)]).toEqual([false, [marker, "[CodeDrop end t1]"]]);
  expect(decodeURIComponent(line.slice(0, line.indexOf(" This chat page")))).toContain(FILE);
});

test("what is added to a message goes in front of its closing marker", () => {
  expect(extended("Go\n\n[CodeDrop request a]\n", "[CodeDrop request a]", ["Note"])).toBe(
    "Go\n\nNote\n\n[CodeDrop request a]",
  );
  expect(extended(marker, marker, [false], true)).toBe(`${marker}\n\n[CodeDrop end t1]`);
});

test.for([
  ["```a\nx\n```", false],
  ["```a\nx", true],
  ["````\n```\nx\n```", true],
  ["- item\n  ~~~\n  x", true],
  ["```md\n```js\nx\n```\n```", false],
  ["Use ```inline``` code.", false],
] as const)("whether %j ends inside a block", ([text, expected]) => {
  expect(endsInsideBlock(text)).toBe(expected);
});

test.for([
  ["/c/3c086bdf-0f3a-4f09", "3c086bdf-0f3a-4f09"],
  ["/#/chat/17", "17"],
  ["/chat?session=inbox&topic=tpc_AbCdEfGhIjKl", "tpc_AbCdEfGhIjKl"],
  ["/c/new?model=llama-3-70b", null],
  ["/conversations/#/chat", null],
] as const)("the id in %s", ([address, id]) => {
  expect(guessChatId(new URL(address, "http://localhost"))).toBe(id);
});
