/** The extension's readers of a page, in Chromium, on markup that is composed after each form of the sites. */
import { build } from "esbuild";
import { chromium, type Browser, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { chromiumBinary } from "./chromium";

const READERS = `
  import { Controls } from "./page/controls";
  import { readReply } from "./page/markdown";
  import { Transcript } from "./page/transcript";
  import { sites } from "./sites";

  window.read = (id, html) => {
    document.body.innerHTML = html;
    const site = sites.find((site) => site.id === id);
    const controls = new Controls(site);
    const transcript = new Transcript(site, controls.composer());
    return {
      replies: transcript.replies.map(({ element }) => readReply(element, site)),
      markers: transcript.messages.flatMap(({ markers }) => markers),
      writing: controls.isWriting(),
      stops: [...document.querySelectorAll("button")].map((button) => controls.isStop(button)),
      send: controls.send()?.id,
      rivals: controls.showsRivals(),
      limit: controls.limit() ?? null,
    };
  };`;

let browser: Browser;
let page: Page;

beforeAll(async () => {
  const stdin = { contents: READERS, resolveDir: `${import.meta.dirname}/../../extension/src` };
  const { outputFiles } = await build({ stdin, bundle: true, write: false, define: { "import.meta.env": "{}" } });
  browser = await chromium.launch({ executablePath: chromiumBinary() });
  page = await browser.newPage();
  await page.addScriptTag({ content: outputFiles[0]?.text });
});

afterAll(() => browser?.close());

const CODE = "tool: read_file\n\n\tpath: a  b";
const FENCED = `\`\`\`codedrop\n${CODE}\n\`\`\``;
const LINES = "<div>tool: read_file</div><div><br></div><div>\tpath: a  b</div>";
const PRE = `<pre><code class="language-codedrop">${CODE}\n</code></pre>`;
const MARKER = "[CodeDrop conversation c1]";

const whole = (text = FENCED) => ({ replies: [{ text, whole: true }] });
const inPart = { replies: [{ text: FENCED, whole: false }] };

const gptBody = (html: string, attributes = "") =>
  `<div data-markdown-text-style="assistant-message" ${attributes}>${html}</div>`;
const gpt = (html: string) => `<div data-chatgpt-search-unit-key="1:assistant">${html}</div>`;
const textbox = (lines: string) =>
  `<div data-code-block="true"><div>codedrop<button>Copy</button></div><div role="textbox" contenteditable="true">${lines}</div></div>`;
const qwen = (html: string) =>
  `<div class="qwen-chat-message-assistant"><div class="response-message-content phase-answer">${html}</div></div>`;
const oldChat = (style: string) => `<div style="${style}"><p>${MARKER}</p>${gpt(gptBody("Old"))}</div>`;

test.for<[string, string, string, object]>([
  [
    "chatgpt",
    "a block's source is taken from its attribute",
    gpt(gptBody(`<div data-chatgpt-copy-code="${CODE}">${textbox("tool")}</div>`)),
    whole(),
  ],
  ["chatgpt", "an editable block without it is not whole", gpt(gptBody(textbox(LINES))), inPart],
  [
    "chatgpt",
    "a block may be a bare code element",
    gpt(gptBody(`<div data-code-block-source data-language="codedrop"><code>${CODE}</code></div>`)),
    whole(),
  ],
  [
    "chatgpt",
    "a call in a block of an unknown form is not whole",
    gpt(gptBody(`<section>${LINES}</section>`)),
    { replies: [{ whole: false }] },
  ],
  [
    "chatgpt",
    "a fence in a summary of thinking is not read",
    gpt(gptBody(PRE, "data-markdown-text-tone") + gptBody("<p>No.</p>")),
    whole("No."),
  ],
  [
    "chatgpt",
    "fence marks in prose make no fence",
    gpt(gptBody("```codedrop<p>~~~</p>")),
    whole("\\```codedrop\n\n\\~~~"),
  ],
  ["chatgpt", "the last chat is left out when it is not drawn", oldChat("display: none"), { replies: [], markers: [] }],
  [
    "chatgpt",
    "the last chat is left out when it has no size",
    oldChat("height: 0; overflow: auto"),
    { replies: [], markers: [] },
  ],
  [
    "chatgpt",
    "a chat that escapes a box of no size is read",
    `<div style="height: 0; overflow: hidden">${oldChat("position: fixed")}</div>`,
    { ...whole("Old"), markers: [MARKER] },
  ],
  [
    "chatgpt",
    "Stop is known in any language",
    '<div data-talvt-turn-state="in_progress">…</div><form data-chatgpt-composer><button type="submit" id="b" aria-label="Остановить">■</button></form>',
    { writing: true, stops: [true], send: undefined },
  ],
  [
    "chatgpt",
    "its own notice is a limit in any language",
    '<div id="modal-conversation-history-rate-limit">Zu viele\n Anfragen</div>',
    { limit: { kind: "quota", words: "Zu viele Anfragen" } },
  ],
  [
    "claude",
    "the title of its thinking is not read",
    `<div class="font-claude-response"><div><div><div><button aria-expanded="false">Mused</button></div><span role="status">Mused</span><div>${PRE}</div></div><p>No.</p></div></div>`,
    whole("No."),
  ],
  [
    "claude",
    "a reply may be in several parts",
    `<div data-testid="assistant-message"><div data-perf-reply-text>So:</div>Searched<div data-perf-reply-text>${PRE}</div></div>`,
    whole(`So:\n\n${FENCED}`),
  ],
  [
    "claude",
    "Stop is known in any language",
    '<button data-testid="chat-input-stop" aria-label="Antwort anhalten">■</button>',
    { writing: true, stops: [true] },
  ],
  [
    "deepseek",
    "the older Send is found",
    '<textarea></textarea><div role="button" id="b" class="ds-icon-button"><svg><path d="M8.3125 0"/></svg></div>',
    { send: "b" },
  ],
  [
    "deepseek",
    "a ban is known by its words",
    '<div class="ds-toast">你已被禁言至 5 月 20 日</div>',
    { limit: { kind: "ban", words: "你已被禁言至 5 月 20 日" } },
  ],
  ["deepseek", "so is a suspension", '<p role="alert">Your account is suspended</p>', { limit: { kind: "ban" } }],
  [
    "deepseek",
    "other notices are no limit",
    '<p role="alert">Microphone muted</p><div class="grecaptcha-badge">x</div>',
    { limit: null },
  ],
  [
    "deepseek",
    "what the model writes is no limit",
    '<div class="ds-assistant-message-main-content"><p role="alert">Rate limit reached</p></div>',
    { limit: null },
  ],
  [
    "zai",
    "a captcha in a dialog is one",
    '<div role="dialog"><div id="captcha-box">Drag the piece</div></div>',
    { limit: { kind: "captcha", words: "Drag the piece" } },
  ],
  [
    "qwen",
    "neither of two candidates is a reply yet",
    `<div class="qwen-chat-message-dual-message">${qwen(PRE)}${qwen(PRE)}</div>`,
    { replies: [], rivals: true },
  ],
  [
    "qwen",
    "Monaco's block is not whole, and its spaces are spaces",
    qwen(
      `<pre><div>codedrop</div><div class="monaco-editor"><div class="view-lines">${LINES.replaceAll(" ", "&nbsp;")}</div></div></pre>`,
    ),
    inPart,
  ],
])("on %s %s", async ([id, , html, expected]) => {
  expect(await page.evaluate(`read(${JSON.stringify(id)}, ${JSON.stringify(html)})`)).toMatchObject(expected);
});
