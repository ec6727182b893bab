import { afterEach, expect, test, vi } from "vitest";
import { Assembler, type Stream } from "./assemble";
import type { Signal } from "./signal";

const HANDOFF = 'data: {"type":"stream_handoff","options":[{"type":"subscribe_ws_topic","topic_id":"T"}]}\n\n';
const message = { author: { role: "assistant" }, content: { content_type: "text", parts: ["a"] } };

const item = (id: string, data: object, last = false): Signal => ({
  type: "socket",
  items: [{ topic: "T", id, text: `data: ${JSON.stringify(data)}\n\n`, last }],
});
const begin = item("1", { v: { message } });
const more = item("2", { p: "/message/content/parts/0", o: "append", v: "b" });
const finish = item("3", { p: "/message/status", o: "replace", v: "finished_successfully" }, true);
const data = (chunk: string): Signal => ({ type: "data", request: 1, chunk });
const end = (status: number, closed = true): Signal => ({ type: "end", request: 1, status, closed });

function assemble(...signals: Signal[]) {
  let stream: Stream | undefined;
  const assembler = new Assembler({ decoder: "chatgpt" }, (opened) => (stream = opened));
  assembler.take({ type: "open", request: 1, kind: "new", url: "https://chatgpt.com/", body: "" });
  signals.forEach((signal) => assembler.take(signal));
  return stream?.ended;
}

afterEach(() => vi.useRealTimers());

test("socket items count once, also when they come before the handoff", async () => {
  const reply = await assemble(begin, more, data(HANDOFF), end(200), more, finish);
  expect(reply).toMatchObject({ text: "ab", ending: "complete" });
});

test("a socket that falls silent drops the reply", async () => {
  vi.useFakeTimers();
  const reply = assemble(data(HANDOFF), end(200), begin);
  vi.runAllTimers();
  expect(await reply).toMatchObject({ text: "a", ending: "dropped" });
});

test.for([
  [429, true, "limit"],
  [413, true, "tooLong"],
  [500, true, "refused"],
  [0, false, "dropped"],
  [200, true, "unreadable"],
] as const)("an empty response with status %i, closed: %s, ends as %s", async ([status, closed, ending]) => {
  expect(await assemble(end(status, closed))).toMatchObject({ ending });
});
