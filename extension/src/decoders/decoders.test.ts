import { describe, expect, test } from "vitest";
import type { Reply } from "../stream/reply";
import { decoders } from ".";
import type { Wire } from "./decoder";

const { chatgpt, claude, deepseek, qwen } = decoders;

type Case = [behaviour: string, body: string[], expected: Partial<Reply>];

const event = (data: unknown, name?: string) => `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`;

/** Each case must hold wherever its bytes are split, with either line ending, and with no last blank line. */
function check(site: Wire, cases: Case[]): void {
  describe(String(site.streams.new), () => {
    test.for(cases)("%s", ([, events, expected]) => {
      const body = events.join("");
      for (const variant of [body, body.replaceAll("\n", "\r\n"), `\ufeff${body.trimEnd()}`]) {
        const bytes = new TextEncoder().encode(variant);
        const whole = site.decode([bytes]);
        expect(whole).toMatchObject(expected);
        expect(site.decode([...bytes].map((byte) => Uint8Array.of(byte)))).toEqual(whole);
        for (let at = 1; at < bytes.length; at++) {
          expect(site.decode([bytes.subarray(0, at), bytes.subarray(at)])).toEqual(whole);
        }
      }
    });

    test("a body that is broken off is complete only if it has all of the text", () => {
      const [, events = [], expected] = cases[0] ?? [];
      const body = events.join("");
      for (let length = 0; length < body.length; length++) {
        const { text, ending } = site.decode([body.slice(0, length)]);
        if (ending === "complete") expect(text).toBe(expected?.text);
      }
    });

    test.for(["", "<html>", event(null), event([1]), event({ choices: 1, type: [], p: "__proto__/x", v: 1 })])(
      "%j is unreadable",
      (body) => expect(site.decode([body])).toMatchObject({ text: "", ending: "unreadable" }),
    );
  });
}

{
  const TEXT = "/message/content/parts/0";
  const delta = (data: object) => event(data, "delta");
  const add = (c: number, role: string, text: string, rest: object = {}) => {
    const content = { content_type: "text", parts: [text] };
    const message = { id: `m${c}`, author: { role }, content, recipient: "all", channel: null, metadata: {}, ...rest };
    return delta({ p: "", o: "add", c, v: { conversation_id: "C", message } });
  };
  const append = (v: string, c?: number) => delta({ p: TEXT, o: "append", v, c });
  const finish = (type: string, last = "") => {
    const v = [
      { p: TEXT, o: "append", v: last },
      { p: "/message/status", o: "replace", v: "finished_successfully" },
      { p: "/message/metadata", o: "append", v: { finish_details: { type } } },
    ];
    return delta({ p: "", o: "patch", v });
  };
  const answer = add(1, "assistant", "");
  const finished = { status: "finished_successfully" };

  check(chatgpt, [
    [
      "carries the path across typed events, and takes the text in the last batch",
      [
        event("v1", "delta_encoding"),
        answer,
        append("你好"),
        event({ type: "title_generation" }),
        delta({ v: " 🌱" }),
        finish("stop", "\n```"),
        "data: [DONE]\n\n",
      ],
      { text: "你好 🌱\n```", ending: "complete", id: "m1", chatId: "C" },
    ],
    [
      "never takes the echo of our message for the answer",
      [add(0, "user", "tool: x", finished)],
      { text: "", ending: "dropped" },
    ],
    [
      "skips thinking, tool use and hidden messages in interleaved slots",
      [
        answer,
        add(2, "assistant", "a", { channel: "analysis" }),
        add(3, "assistant", "b", { recipient: "web" }),
        add(4, "assistant", "c", { metadata: { is_visually_hidden_from_conversation: true } }),
        append("thought", 2),
        append("said", 1),
        finish("stop"),
      ],
      { text: "said", ending: "complete" },
    ],
    [
      "strips a citation that straddles deltas",
      [answer, append("a\ue200ci"), append("te\ue201b"), finish("stop")],
      { text: "ab" },
    ],
    ["truncates", [answer, append("abcd"), delta({ p: TEXT, o: "truncate", v: 2 }), finish("stop")], { text: "ab" }],
    ["max_tokens is a cut-off", [answer, finish("max_tokens", "a")], { text: "a", ending: "cutOff" }],
    ["an interruption is a cut-off", [answer, finish("interrupted")], { ending: "cutOff" }],
    ["a broken event spoils the reply", [answer, 'data: {"v":"lo\n\n', finish("stop")], { ending: "dropped" }],
    ["an error that names a limit is one", [event({ error: "You have hit your limit" })], { ending: "limit" }],
    [
      "a handoff names its topic",
      [event({ type: "stream_handoff", options: [{ type: "subscribe_ws_topic", topic_id: "T" }] })],
      { ending: "dropped", handoff: "T" },
    ],
  ]);
}

{
  const snapshot = (type: string, content: string) =>
    event({ v: { response: { message_id: 2, status: "WIP", fragments: [{ type, content }] } } });
  const status = (v: string) => event({ p: "response/status", o: "SET", v });
  const fragment = (type: string, content: string) =>
    event({ p: "response/fragments", o: "APPEND", v: [{ type, content }] });
  const quasi = event({ p: "response", o: "BATCH", v: [{ p: "quasi_status", v: "FINISHED" }] });
  const hint = (finish_reason: string) => event({ type: "error", finish_reason }, "hint");
  const begun = snapshot("RESPONSE", "a");

  check(deepseek, [
    [
      "carries path and operation over separately, and skips thinking and tips",
      [
        snapshot("THINK", "tool: x"),
        fragment("RESPONSE", "你"),
        event({ p: "response/fragments/-1/content", v: "好" }),
        event({ updated_at: 1 }, "update_session"),
        event({ v: " 🌱[reference:3]" }),
        fragment("TIP", "仅供参考"),
        status("FINISHED"),
      ],
      { text: "你好 🌱", ending: "complete", id: "2" },
    ],
    [
      "a batch has paths and a carry-over of its own",
      [
        begun,
        event({ p: "response", o: "BATCH", v: [{ p: "fragments/-1/content", o: "APPEND", v: "b" }, { v: "c" }] }),
        event({ v: [{ p: "status", v: "FINISHED" }] }),
      ],
      { text: "abc", ending: "complete" },
    ],
    ["neither quasi_status nor finish proves anything", [begun, quasi, event({}, "finish")], { ending: "dropped" }],
    ["the filter can strike last", [begun, quasi, status("CONTENT_FILTER")], { ending: "filtered" }],
    ["INCOMPLETE is a cut-off", [begun, status("INCOMPLETE")], { text: "a", ending: "cutOff" }],
    ["a rate limit", [hint("rate_limit_reached")], { ending: "limit" }],
    ["a message that is too long", [hint("input_exceeds_limit")], { ending: "tooLong" }],
  ]);
}

{
  const typed = (type: string, rest: object = {}) => event({ type, ...rest }, type);
  const start = typed("message_start", { message: { id: "M" } });
  const block = typed("content_block_start", { content_block: { type: "text", text: "" } });
  const text = (text: string) => typed("content_block_delta", { delta: { type: "text_delta", text } });
  const thinking = typed("content_block_delta", { delta: { type: "thinking_delta", thinking: "tool: x" } });
  const stop = (stop_reason: string) => typed("message_delta", { delta: { stop_reason } }) + typed("message_stop");
  const spent = typed("message_limit", { message_limit: { type: "exceeded_limit" } });

  check(claude, [
    [
      "keeps text, starts each block on a new line, and skips thinking",
      [start, thinking, block, text("你好"), text(" 🌱"), block, text("```"), stop("end_turn")],
      { text: "你好 🌱\n\n```", ending: "complete", id: "M" },
    ],
    ["max_tokens is a cut-off", [start, text("a"), stop("max_tokens")], { ending: "cutOff" }],
    [
      "the last reply of a quota is whole",
      [start, text("a"), spent, stop("end_turn")],
      { ending: "complete", limit: { kind: "quota", words: "exceeded_limit" } },
    ],
    ["a spent quota with no reply is a limit", [spent], { ending: "limit" }],
    ["an error drops the reply", [start, text("a"), typed("error", { error: {} })], { ending: "dropped" }],
  ]);
}

{
  const delta = (phase: string, content: string, status = "typing") =>
    event({ choices: [{ delta: { phase, content, status } }] });

  check(qwen, [
    [
      "keeps the answer phase",
      [
        event({ "response.created": { response_id: "R" } }),
        delta("think", "tool: x", "finished"),
        delta("answer", "你好 🌱"),
        delta("answer", "", "finished"),
      ],
      { text: "你好 🌱", ending: "complete", id: "R" },
    ],
    [
      "text after `finished` reopens the reply",
      [delta("answer", "a", "finished"), delta("answer", "b")],
      { text: "ab", ending: "dropped" },
    ],
    ["the end of thinking is not the end", [delta("think", "a", "finished")], { ending: "dropped" }],
    ["a quota error is a limit", [event({ error: { code: "RateLimited" } })], { ending: "limit" }],
  ]);

  test("a Qwen reply needs no `finished` if the server was seen to close the stream", () => {
    expect(qwen.decode([delta("answer", "a")], true).ending).toBe("complete");
  });
}

test("ChatGPT's socket gives missed items before new ones, and ignores other traffic", () => {
  const item = (payload: object) => ({ topic_id: "T", payload: { type: "conversation-turn-stream", payload } });
  const missed = item({ type: "stream-item", stream_item_id: "s1", encoded_item: "a" });
  const frame = [
    { reply: { catchups: [missed] } },
    { topic_id: "T", payload: { type: "presence" } },
    item({ type: "done" }),
  ];
  expect(chatgpt.readSocket?.(JSON.stringify(frame))).toEqual([
    { topic: "T", id: "s1", text: "a", last: false },
    { topic: "T", id: undefined, text: "", last: true },
  ]);
  expect(chatgpt.readSocket?.("pong")).toEqual([]);
});
