import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { chatIdAt, siteAt, sites } from ".";
import { checkSite, MAX_SITE_FILE_CHARS, parseSiteFile, SiteFileError, writeSiteFile } from "./file";
import { siteSchema } from "./site";

const least = { id: "mine", name: "Mine", origins: ["http://localhost:8080"] };

test("every bundled file is listed, is valid and leaves nothing to a default", () => {
  const files = readdirSync(new URL("bundled", import.meta.url));
  expect(sites.map(({ id }) => `${id}.json`).sort()).toEqual(files.sort());
  for (const site of sites) expect(checkSite(site)).toEqual(site);
});

test("the published schema is the one that files are checked against", async () => {
  const schema = { title: "A chat site, for CodeDrop", ...z.toJSONSchema(siteSchema, { io: "input" }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../../docs/site.schema.json");
});

test("an exported site is imported as it was, also when Notepad has saved it", () => {
  const site = checkSite({ ...least, selectors: { reply: "main > div:nth-of-type(2) .reply:not(:has(form))" } });
  expect(parseSiteFile(`\ufeff${writeSiteFile(site).replaceAll("\n", "\r\n")}`)).toEqual(site);
});

test.for([
  [{ origins: ["https://*.example.com"] }, "origins.0: must be like"],
  [{ origins: ["https://example.com/chat"] }, "origins.0: must be like"],
  [{ origins: ["file:///"] }, "origins.0: must be like"],
  [{ origins: [] }, "origins:"],
  [{ newChatPath: "//example.com" }, "newChatPath: must be a path"],
  [{ newChatPath: "/\t/example.com" }, "newChatPath: must be a path"],
  [{ newChatPath: "javascript:alert(1)" }, "newChatPath: must be a path"],
  [{ decoder: "https://example.com/decoder.js" }, "decoder:"],
  [{ script: "alert(1)" }, '"script"'],
  [{ format: 2 }, "format:"],
  [{ replyIdAttributes: ["a] *"] }, "replyIdAttributes.0:"],
  [{ selectors: { send: "button[" } }, "selectors.send: is not a CSS selector"],
  [{ selectors: { send: " " } }, "selectors.send: is empty"],
  [{ selectors: { reply: "* ~ * ~ * ~ p" } }, "selectors.reply: uses ~"],
  [{ selectors: { reply: ":not(:not(* *) *) *" } }, "nests too deeply"],
  [{ selectors: { reply: ":nth-child(n of :has(p))" } }, "uses :nth-child"],
  [{ selectors: { reply: "* ".repeat(20) } }, "steps"],
] as const)("a file with %j is refused", ([change, fault]) => {
  const parse = () => parseSiteFile(JSON.stringify({ ...least, ...change }));
  expect(parse).toThrow(SiteFileError);
  expect(parse).toThrow(fault);
});

test("a file that is not JSON, or is too long, is refused", () => {
  expect(() => parseSiteFile("<html>")).toThrow("Not JSON");
  expect(() => parseSiteFile(" ".repeat(MAX_SITE_FILE_CHARS + 1))).toThrow("at most");
});

test("a site is found by scheme, host and port", () => {
  const mine = [checkSite(least)];
  expect(siteAt("http://localhost:8080/#/chat/1", mine)?.id).toBe("mine");
  expect(siteAt("http://localhost:8081/", mine)).toBeUndefined();
  expect(siteAt("http://chatgpt.com/")).toBeUndefined();
});

test.for([
  ["https://chatgpt.com/g/g-1/c/A?model=x", "A"],
  ["https://chatgpt.com/uc/A", "A"],
  ["https://chatgpt.com/?next=/c/A", null],
  ["https://chat.qwen.ai/c/guest", null],
  ["https://aistudio.google.com/prompts/new_chat", null],
  ["https://gemini.google.com/u/1/app/A", "A"],
  ["https://www.doubao.com/chat/", null],
  ["http://localhost:8080/?a=1#/chat/A", "A"],
  ["http://localhost:8080/?a=1&thread=A&b=2", "A"],
] as const)("the chat at %s is %s", ([address, id]) => {
  const site = siteAt(address) ?? checkSite({ ...least, chatIdAfter: ["#/chat/", "thread="] });
  expect(chatIdAt(site, new URL(address))).toBe(id);
});
