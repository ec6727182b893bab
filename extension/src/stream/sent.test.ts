import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { connectFrame, proto } from "../../../tests/sites/wires/binary";
import { markedTexts } from "./sent";
import type { Body } from "./signal";

const TEXT = '[Tool Result] turn t1\n\ta = "你好" + 1 & 2%\n\n{}\n';
const json = JSON.stringify({ id: 1, messages: [{ parts: ["other", TEXT] }] });

test.for<[string, Body]>([
  ["plain text", TEXT],
  ["JSON", json],
  ["JSON in bytes", Buffer.from(json)],
  ["a form", String(new URLSearchParams({ id: "1", prompt: TEXT }))],
  ["JSON in JSON in a form", String(new URLSearchParams({ "f.req": JSON.stringify([null, json]) }))],
  ["the fields of a multipart form", ["1", TEXT]],
  ["a Socket.IO packet", `42/chat,7["message",${json}]`],
  ["polled Socket.IO packets", `3\x1e42["message",${json}]`],
  ["gzipped protobuf", gzipSync(proto({ 1: { 2: "chat" }, 2: { 3: TEXT, 4: 1 } }))],
  ["JSON in a gzipped Connect frame", connectFrame(Buffer.from(json), 1)],
])("our message is found exactly in %s", ([, body]) => {
  expect(markedTexts(body)).toEqual([TEXT]);
});

test("nothing is given from a binary format that is not known, or from endless nesting", () => {
  expect(markedTexts(Buffer.concat([Buffer.of(0x81, 0xa1, 0x61, 0xd9), Buffer.from(TEXT)]))).toEqual([]);
  expect(markedTexts(`${"[".repeat(3000)}${JSON.stringify(TEXT)}${"]".repeat(3000)}`)).toEqual([]);
});
