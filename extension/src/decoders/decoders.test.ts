import { describe, expect, test } from "vitest";
import { Arrival, decodeSaved } from "../stream/arrival";
import type { Chunk } from "../stream/records";
import type { Reply } from "../stream/reply";
import { chatgpt } from "./chatgpt";
import { claude } from "./claude";
import type { Decoder } from "./decoder";
import { deepseek } from "./deepseek";
import { grok } from "./grok";
import { qwen } from "./qwen";
import { zai } from "./zai";

type Case = [behaviour: string, body: string[], expected: Partial<Reply>];

const event = (data: unknown, name?: string) => `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`;

const line = (data: unknown) => `${JSON.stringify(data)}\n`;

/** Each case must hold however its bytes are split, with either line ending, and with no last blank line. */
function check(name: string, decoder: Decoder, cases: Case[]): void {
  const decode = (chunks: Chunk[]) => decodeSaved(decoder, chunks);
  describe(name, () => {
    test.for(cases)("%s", ([, events, expected]) => {
      const body = events.join("");
      for (const variant of [body, body.replaceAll("\n", "\r\n"), `\ufeff${body.trimEnd()}`]) {
        const bytes = new TextEncoder().encode(variant);
        expect(decode([bytes])).toMatchObject(expected);
        expect(decode([...bytes].map((byte) => Uint8Array.of(byte)))).toMatchObject(expected);
      }
    });

    test("a body that is broken off is complete only if it has all of the text", () => {
      const [, events = [], expected] = cases[0] ?? [];
      const body = events.join("");
      for (let length = 0; length < body.length; length++) {
        const { text, ending } = decode([body.slice(0, length)]);
        if (ending === "complete") expect(text).toBe(expected?.text);
      }
    });

    test.for(["", "<html>", event(null), event([1]), event({ choices: 1, type: [], p: "__proto__/x", v: 1 })])(
      "%j is unreadable",
      (body) => expect(decode([body])).toMatchObject({ text: "", ending: "unreadable" }),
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
  const handoff = event({ type: "stream_handoff", options: [{ type: "subscribe_ws_topic", topic_id: "T" }] });
  const item = (stream_item_id: string, encoded_item: string) => ({
    topic_id: "T",
    payload: { type: "conversation-turn-stream", payload: { type: "stream-item", stream_item_id, encoded_item } },
  });
  const finished = { status: "finished_successfully" };

  check("chatgpt", chatgpt, [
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
    ["a broken event spoils the reply", [answer, 'data: {"v":"lo\n\n', finish("stop", "a")], { ending: "dropped" }],
    ["an error that names a limit is one", [event({ error: "You have hit your limit" })], { ending: "limit" }],
    ["a handoff alone is no reply", [handoff], { text: "", ending: "unreadable" }],
    [
      "saved socket frames give missed items before new ones, once each",
      [
        line([{ reply: { catchups: [item("1", answer), item("2", append("a"))] } }, item("2", append("a"))]),
        line([item("3", finish("stop", "b"))]),
      ],
      { text: "ab", ending: "complete" },
    ],
    [
      "component tags go, but not from code",
      [
        answer,
        finish(
          "stop",
          '<box gap={2}>a <escape>{b}</escape><Cite ref="x>y"/> `<box>`\n<box>````\n```jsx\n<box>\n```\n<Cite/>\n````</box>',
        ),
      ],
      { text: "a {b} `<box>`\n````\n```jsx\n<box>\n```\n<Cite/>\n````" },
    ],
    [
      "escaped fence marks stay prose",
      [answer, finish("stop", "<escape>```</escape>codedrop")],
      { text: "\\```codedrop" },
    ],
    [
      "a reply that is only in the fallback loses its escapes, but not in code",
      [
        add(1, "assistant", "", { metadata: { model_dil_v2: { fallbackMarkdown: "Hi\\!\n```\na\\!\n```" } } }),
        finish("stop"),
      ],
      { text: "Hi!\n```\na\\!\n```", ending: "complete" },
    ],
    ["a finished reply with no text is left to the page", [answer, finish("stop")], { ending: "unreadable" }],
    [
      "of two answers to one message, one is given",
      ["a", "b"].map((text, c) => add(c, "assistant", text, { ...finished, metadata: { parent_id: "P" } })),
      { text: "a", hasRivals: true },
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

  check("deepseek", deepseek, [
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
    [
      "a ban is plain JSON",
      [line({ code: 0, msg: "", data: { biz_code: 5, biz_msg: "user is muted", biz_data: { mute_until: 9.5 } } })],
      { ending: "limit", limit: { kind: "ban", words: "user is muted", until: 9500 } },
    ],
    ["any other code is a refusal", [line({ code: 40003, msg: "Invalid token" })], { ending: "refused" }],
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

  check("claude", claude, [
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
  const delta = (phase: string, content: string, status = "typing", response_id?: string) =>
    event({ choices: [{ delta: { phase, content, status } }], response_id });
  const created = (response_id: string, response_index: string) =>
    event({ "response.created": { response_id, response_index } });
  const rivals = [
    created("B", "1"),
    created("A", "0"),
    delta("answer", "伦", "typing", "B"),
    delta("answer", "巴", "typing", "A"),
  ];

  check("qwen", qwen, [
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
    [
      "rival candidates are kept apart",
      [...rivals, delta("answer", "黎", "finished", "A"), delta("answer", "敦", "finished", "B")],
      { id: "A", text: "巴黎", ending: "complete", hasRivals: true },
    ],
    [
      "text that names neither rival spoils both",
      [...rivals, delta("answer", "?"), delta("answer", "黎", "finished", "A")],
      { ending: "dropped" },
    ],
    [
      "a spent quota is plain JSON",
      [line({ success: false, data: { code: "RateLimited", details: "No more today.", num: 4 } })],
      { ending: "limit", limit: { kind: "quota", words: "No more today.", until: expect.any(Number) } },
    ],
    [
      "a captcha of a shape that the decoder does not know is still one",
      [line({ ret: ["FAIL_SYS_USER_VALIDATE"], data: { url: "https://chat.qwen.ai/punish?action=captcha" } })],
      { ending: "limit", limit: { kind: "captcha", words: "FAIL_SYS_USER_VALIDATE" } },
    ],
    ["a quota error is a limit", [event({ error: { code: "RateLimited" } })], { ending: "limit" }],
  ]);

  test("a Qwen reply needs no `finished` if the server was seen to close the stream", () => {
    const arrival = new Arrival(qwen);
    arrival.takeChunk(delta("answer", "a"));
    arrival.endBody({ status: 200, closed: true });
    expect(arrival.reply().ending).toBe("complete");
  });
}

{
  const content = (revision: number, mode: string, markdown: string, rest: object = {}) =>
    line({ type: "content", messageId: "A", revision, baseRevision: revision - 1, mode, markdown, ...rest });
  const terminal = (terminalKind: string) =>
    line({ type: "control", detail: { kind: "terminal-received", conversationId: "C", terminalKind } });
  const fallback = (fallbackMarkdown: string) => ({ dil: { fallbackMarkdown } });

  check("chatgpt", chatgpt, [
    [
      "signed out, lines replace and append",
      [
        content(1, "append", "x"),
        content(2, "replace", "你"),
        content(3, "append", "好!", fallback("你好\\!")),
        terminal("complete"),
      ],
      { text: "你好!", ending: "complete", id: "A", chatId: "C" },
    ],
    [
      "signed out, the fallback is whole each time",
      [content(1, "replace", "", fallback("a")), content(2, "append", "", fallback("a\\!")), terminal("complete")],
      { text: "a!", ending: "complete" },
    ],
    [
      "signed out, a missed revision leaves the reply to the page",
      [content(2, "append", "b"), terminal("complete")],
      { ending: "unreadable" },
    ],
    ["signed out, another end is a cut-off", [content(1, "replace", "a"), terminal("stopped")], { ending: "cutOff" }],
  ]);
}

{
  const data = (data: object) => event({ type: "chat:completion", data });
  const delta = (phase: string, delta_content: string) => data({ phase, delta_content });
  const edit = (edit_index: number, edit_content: string) => data({ phase: "other", edit_index, edit_content });
  const done = data({ phase: "done", done: true });
  const thought = '<details type="reasoning" done="false">\n> tool: x';

  check("zai", zai, [
    [
      "skips thinking and the site's own tools, and edits by UTF-16 units",
      [
        delta("thinking", "tool: x"),
        delta("answer", "🌱 a"),
        delta("tool_call", "b"),
        delta("tool_response", "c"),
        edit(3, "好"),
        done,
      ],
      { text: "🌱 好", ending: "complete" },
    ],
    ["content replaces all", [delta("answer", "a"), data({ phase: "answer", content: "b" }), done], { text: "b" }],
    [
      "thinking that is written into the text counts for an edit, and is then left out",
      [delta("thinking", thought), edit(thought.length, "\n</details>\na"), delta("answer", "b"), done],
      { text: "ab", ending: "complete" },
    ],
    [
      "an edit past the end leaves the reply to the page",
      [delta("answer", "a"), edit(9, "b"), done],
      { ending: "unreadable" },
    ],
    [
      "a captcha",
      [data({ done: true, error: { code: "FRONTEND_CAPTCHA_REQUIRED", detail: "请刷新页面" } })],
      { ending: "limit", limit: { kind: "captcha", words: "请刷新页面" } },
    ],
    [
      "an error spoils a reply",
      [delta("answer", "a"), data({ done: true, error: { detail: "Oops" } })],
      { ending: "dropped" },
    ],
  ]);
}

{
  const frame = (type: string, rest: object) => line({ session_id: "S", event: { type, ...rest } });
  const created = (id: string) => frame("response.created", { response: { id } });
  const chunk = (response_id: string, text: string, channel = "CHANNEL_ASSISTANT_RESPONSE") =>
    frame("response.chunk", { response_id, chunk: { text: { text, channel } } });
  const delta = (delta: string) => frame("response.output_text.delta", { delta });
  const done = (id: string, status = "completed") => frame("response.done", { response: { id, status } });
  const result = (response: object) => line({ result: { response } });

  check("grok", grok, [
    [
      "keeps the answer's channel",
      [
        created("A"),
        chunk("A", "tool: x", "CHANNEL_ASSISTANT_NOTETAKER_HEADER"),
        chunk("A", "你好"),
        chunk("A", " 🌱"),
        done("A"),
      ],
      { text: "你好 🌱", ending: "complete", id: "A" },
    ],
    ["takes deltas that name no reply", [delta("a"), delta("b"), done("A")], { text: "ab", ending: "complete" }],
    [
      "the tail of an earlier reply is not this one",
      [chunk("Z", "z"), created("A"), done("Z"), chunk("A", "a")],
      { text: "a", ending: "dropped" },
    ],
    [
      "rival candidates are kept apart",
      [created("A"), created("B"), chunk("B", "b"), chunk("A", "a"), done("B"), done("A")],
      { text: "a", ending: "complete", hasRivals: true },
    ],
    ["another status is a cut-off", [created("A"), chunk("A", "a"), done("A", "cancelled")], { ending: "cutOff" }],
    [
      "a spent quota",
      [frame("error", { error: { code: "rate_limit_exceeded", message: "Come back later" } })],
      { ending: "limit", limit: { kind: "quota", words: "Come back later" } },
    ],
    [
      "the older lines end with the whole message",
      [
        result({ token: "x", isThinking: true, responseId: "A" }),
        result({ token: "a", responseId: "A" }),
        result({ modelResponse: { responseId: "A", message: "ab" } }),
      ],
      { text: "ab", ending: "complete", id: "A" },
    ],
    ["their tokens alone are not the whole", [result({ token: "a" })], { text: "a", ending: "dropped" }],
  ]);
}
