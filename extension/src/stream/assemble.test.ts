import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { connectFrame, proto, type Fields } from "../../../tests/sites/wires/binary";
import { claude } from "../decoders/claude";
import type { Site } from "../sites/site";
import { decodeSaved } from "./arrival";
import { Assembler, type Stream } from "./assemble";
import type { Chunk } from "./records";
import type { Body, Signal } from "./signal";

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
const sent = (url: string, body: Body = "", request = 1): Signal => ({ type: "sent", request, url, body });
const data = (chunk: Chunk, request = 1): Signal => ({ type: "data", request, chunk });
const end = (status: number, closed = true, request = 1): Signal => ({ type: "end", request, status, closed });

function assemble(decoder: Site["decoder"], ...signals: Signal[]): Stream[] {
  const streams: Stream[] = [];
  const assembler = new Assembler({ decoder }, (stream) => streams.push(stream));
  for (const signal of signals) assembler.take(signal);
  return streams;
}

const endOf = ([stream]: Stream[]) => Promise.race([stream?.ended, "open"]);

afterEach(() => vi.useRealTimers());

describe("ChatGPT", () => {
  const ask = sent("https://chatgpt.com/backend-api/f/conversation");
  const handoff = data(event({ type: "stream_handoff", options: [{ type: "subscribe_ws_topic", topic_id: "T" }] }));
  const message = { author: { role: "assistant" }, content: { content_type: "text", parts: ["a"] } };
  const begin = event({ v: { message } });
  const more = event({ p: "/message/content/parts/0", o: "append", v: "b" });
  const finish = `${event({ p: "/message/status", o: "replace", v: "finished_successfully" })}data: [DONE]\n\n`;
  const item = (stream_item_id: string, encoded_item: string, topic_id = "T"): Signal => {
    const payload = { type: "conversation-turn-stream", payload: { stream_item_id, encoded_item } };
    return { type: "frame", url: "wss://ws.chatgpt.com/", text: JSON.stringify([{ topic_id, payload }]) };
  };

  test("only the responses that hold replies are asked for", () => {
    const assembler = new Assembler({ decoder: "chatgpt" }, () => undefined);
    const prepare = sent("https://chatgpt.com/backend-api/f/conversation/prepare");
    expect([assembler.take(ask), assembler.take(prepare)]).toEqual([true, false]);
  });

  test("a reply ends at its last event, though the body stays open", async () => {
    expect(await endOf(assemble("chatgpt", ask, data(begin)))).toBe("open");
    expect(await endOf(assemble("chatgpt", ask, data(begin + finish)))).toMatchObject({ ending: "complete" });
  });

  test("socket items count once and by topic, also when they come before the handoff", async () => {
    const early = [item("1", begin), item("2", more), item("9", more, "other")];
    const late = [item("2", more), item("3", finish)];
    const streams = assemble("chatgpt", ask, ...early, handoff, data("data: [DONE]\n\n"), end(200), ...late);
    expect(await endOf(streams)).toMatchObject({ text: "ab", ending: "complete" });
  });

  test("a socket that falls silent drops the reply, and one that never speaks leaves it to the page", async () => {
    vi.useFakeTimers();
    const fallen = assemble("chatgpt", ask, handoff, end(200), item("1", begin));
    const mute = assemble("chatgpt", ask, handoff, end(200));
    vi.advanceTimersByTime(30_000);
    expect([await endOf(fallen), await endOf(mute)]).toMatchObject(["open", { ending: "unreadable" }]);
    vi.runAllTimers();
    expect(await endOf(fallen)).toMatchObject({ text: "a", ending: "dropped" });
  });

  test.for([
    [429, true, "limit"],
    [413, true, "tooLong"],
    [500, true, "refused"],
    [0, false, "dropped"],
    [200, true, "unreadable"],
  ] as const)("an empty response with status %i, closed: %s, ends as %s", async ([status, closed, ending]) => {
    expect(await endOf(assemble("chatgpt", ask, end(status, closed)))).toMatchObject({ ending });
  });

  test.for([
    [
      429,
      '{"detail":{"message":"Wait a while","clears_in":60}}',
      { kind: "quota", words: "Wait a while", until: 60_000 },
    ],
    [403, '{"detail":"Unusual activity"}', { kind: "ban", words: "Unusual activity", until: 5000 }],
    [403, '<html><script src="/challenge.js"></script>', { kind: "captcha", words: "HTTP 403" }],
  ] as const)("a refusal with status %i keeps the site's words: %s", async ([status, body, limit]) => {
    vi.useFakeTimers({ now: 0 });
    const refused: Signal = { type: "end", request: 1, status, closed: true, retryAfter: "5" };
    expect(await endOf(assemble("chatgpt", ask, data(body), refused))).toMatchObject({ ending: "limit", limit });
  });
});

describe("Claude.ai's timeline", () => {
  const rpc = "https://claude.ai/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService";
  const request = "Hello\n[CodeDrop conversation c1]";
  const ask = sent(`${rpc}/PerformAction`, gzipSync(proto({ 1: { 2: "C" }, 2: { 1: "U", 2: "A", 3: request } })));
  const timeline = (number: number, ...events: Fields[]) => [
    sent(`${rpc}/StreamTimeline`, "", number),
    ...events
      .flatMap((event, index) => [...connectFrame(proto({ 1: event }), index % 2)])
      .map((byte) => data(Uint8Array.of(byte), number)),
    data(connectFrame(Buffer.from("{}"), 2), number),
    end(200, true, number),
  ];
  const block = (id: string, group: string, order: number, text: string) => ({
    1: id,
    2: group,
    3: order,
    4: 1,
    9: text,
  });
  const old = {
    1: { 1: 1, 3: { 1: "O", 3: 2, 6: 1, 7: 1 }, 4: { 1: "g0", 2: "O", 4: 1 }, 5: block("b0", "g0", 0, "old") },
  };
  const groups = [
    { 1: "g1", 2: "A", 4: 2 },
    { 1: "g2", 2: "A", 3: 1, 4: 1 },
  ];
  const begun = {
    1: { 3: { 1: "A", 3: 2 }, 4: groups, 5: [block("b1", "g1", 0, "thought"), { 1: "b2", 2: "g2", 9: "你" }] },
  };
  const settled = (why: number, ...blocks: Fields[]) => ({ 1: { 3: { 1: "A", 3: 2, 6: 1, 7: why }, 5: blocks } });
  const whole = [block("b3", "g2", 1, "```"), block("b2", "g2", 0, "你好")];
  const after = (...events: Fields[]) =>
    assemble("claude", ask, end(200), ...timeline(2, old, begun), ...timeline(3, ...events));

  test("a reply spans requests, and is told from older ones and from thinking", async () => {
    expect(await endOf(after())).toBe("open");
    const streams = after(settled(1, ...whole));
    expect(streams).toMatchObject([{ kind: "new", chatId: "C", sent: request }]);
    expect(await endOf(streams)).toMatchObject({ id: "A", text: "你好\n\n```", ending: "complete" });
  });

  test.for<[string, Fields[], string]>([
    ["a stopped reply", [settled(10, ...whole)], "cutOff"],
    ["a refusal", [settled(4, ...whole)], "filtered"],
    ["a truncated block", [settled(1, { ...block("b2", "g2", 0, "你"), 19: 1 })], "cutOff"],
    ["a block that never came whole", [settled(1)], "unreadable"],
    ["an error in the middle", [{ 3: { 1: "api_error" } }], "dropped"],
  ])("%s is not complete", async ([, events, ending]) => {
    expect(await endOf(after(...events))).toMatchObject({ ending });
  });

  test("a spent quota has its words and its end", async () => {
    const spent = [{ 4: { 1: 3, 2: { 1: 9 }, 4: "Out of messages" } }, { 3: { 1: "rate_limit_error" } }];
    const limit = { kind: "quota", words: "Out of messages", until: 9000 };
    expect(await endOf(assemble("claude", ask, ...timeline(2, ...spent)))).toMatchObject({ ending: "limit", limit });
  });

  test("an action that sends nothing opens no stream", () => {
    expect(assemble("claude", sent(`${rpc}/PerformAction`, proto({ 1: { 2: "C" }, 3: {} })))).toEqual([]);
  });

  test("a saved timeline gives its last reply", () => {
    const frames = [old, begun, settled(1, ...whole)].map((event) => connectFrame(proto({ 1: event })));
    expect(decodeSaved(claude, frames)).toMatchObject({ text: "你好\n\n```", ending: "complete" });
  });
});

test("on Grok's socket two frames make one ask, and another session's reply is not its answer", async () => {
  const url = "wss://grok.com/ws/mgw/?uid=1";
  const out = (event: object): Signal => ({ type: "sent", url, body: JSON.stringify({ session_id: "S", event }) });
  const reply = (session_id: string): Signal[] =>
    [
      { type: "response.output_text.delta", delta: session_id },
      { type: "response.done", response: { status: "completed" } },
    ].map((event) => ({ type: "frame", url, text: JSON.stringify({ session_id, event }) }));
  const text = "[Tool Result] turn t1\nok";
  const asks = [
    out({ type: "ping" }),
    out({ type: "conversation.item.create", text }),
    out({ type: "response.create" }),
  ];
  const streams = assemble("grok", ...asks, ...reply("other"), ...reply("S"));
  expect(streams).toMatchObject([{ sent: text }]);
  expect(await endOf(streams)).toMatchObject({ text: "S", ending: "complete" });
});
