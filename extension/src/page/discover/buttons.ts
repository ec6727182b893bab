/** Tells what a button is for, from the words and the icon that any page gives it. */
import { findAll, parentOf } from "../tree";

export const BUTTONS = 'button, [role="button"], input:is([type="submit"], [type="button"], [type="image"])';

const NAMING_ATTRIBUTES = ["aria-label", "title", "alt", "name", "id", "data-testid", "data-icon", "data-tooltip"];
const ICONS = "svg, use, img, i, [data-icon], [class*='icon' i]";
/** A longer text is a suggestion or a title, and not a label. */
const MAX_LABEL_CHARS = 30;

/** Latin words must stand alone. Other scripts have no word boundaries that a pattern can see. */
const words = (latin: string, others: string): RegExp => new RegExp(`\\b(${latin})\\b|${others}`);

const SEND = words("send|submit|senden|envoyer|enviar|invia|verzenden", "发送|發送|傳送|提交|送信|전송|보내기|отправ");
const SEND_ICON = words(
  "arrow up|arrow upward|arrowup|paper plane|paperplane|paper airplane|corner down left",
  "[↑➤➢⏎]",
);
const STOP = words(
  "stop|stopp|stoppen|abort|interrupt|detener|parar|interrompi",
  "arrêter|停止|中止|중지|останов|[■⏹]",
);
const COPY = words("copy|copied|clipboard|kopieren|copier|copiar|copia", "复制|複製|コピー|복사|копир");
const SPEECH = words("voice|mic|microphone|dictate|dictation|record|recording|speak|speaking|audio", "语音|录音|朗读");
const NOT_SENDING = words(
  "attach|upload|file|clear|delete|remove|close|feedback|scroll",
  "附件|上传|清除|清空|删除|反馈",
);
const NOT_THE_REPLY = words("link|url|share|conversation|table|image", "链接|分享|表格");

/** The buttons beneath `root`, with the plain elements that a page draws as buttons. */
export function buttonsIn(root: Node): HTMLElement[] {
  const found = findAll(root, `${BUTTONS}, svg, i, [title], [onclick]`, "a[href]").map((element) =>
    buttonAround(element),
  );
  return [...new Set(found)].filter((button) => button !== undefined);
}

/** The button that `element` is part of. A plain element counts if it shows a hand. */
export function buttonAround(element: Element): HTMLElement | undefined {
  const declared = element.closest<HTMLElement>(BUTTONS);
  if (declared) return declared;
  let clickable: HTMLElement | undefined;
  for (let it: Element | null = element; it && getComputedStyle(it).cursor === "pointer"; it = it.parentElement) {
    if (it instanceof HTMLElement) clickable = it;
  }
  return clickable;
}

export function isEnabled(button: HTMLElement): boolean {
  const disabledByClass = [...button.classList].some((name) => /(^|[-_])disabled$/.test(name));
  return !disabledByClass && !button.matches(':disabled, [aria-disabled="true"]');
}

/** A button's label and icon. Where one button is both Send and Stop, they differ for Stop. */
export function lookOf(button: Element): string {
  const icon = button.querySelector("path")?.getAttribute("d")?.slice(0, 24);
  return [button.getAttribute("aria-label"), button.textContent.trim(), icon].join("|");
}

/** The values that name `element`, as lower-case words: `chatSubmit_button` gives `chat submit button`. */
export function wordsOf(element: Element, more: (string | null)[] = []): string {
  // A utility class such as `hover:stop-1` says how it looks, and not what it is.
  const classes = [...element.classList].filter((name) => !/[:[/]/.test(name));
  return [...NAMING_ATTRIBUTES.map((name) => element.getAttribute(name)), ...classes, ...more]
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[-_#.]/g, " ")
    .toLowerCase();
}

/** What a person reads on the button or in its tooltip, which is often on a wrapper. */
function labelOf(button: HTMLElement): string {
  const wrapper = parentOf(button);
  const labelled = wrapper?.childElementCount === 1 ? [button, wrapper] : [button];
  const labels = labelled.flatMap((element) => [element.getAttribute("aria-label"), element.getAttribute("title")]);
  const text = (button instanceof HTMLInputElement ? button.value : button.textContent).trim();
  return [...labels, text.length <= MAX_LABEL_CHARS ? text : ""].join(" ").trim().toLowerCase();
}

function allWordsOf(button: HTMLElement): string {
  const icons = [...button.querySelectorAll(ICONS)].map((icon) =>
    wordsOf(icon, [icon.getAttribute("href"), icon.getAttribute("xlink:href")]),
  );
  return wordsOf(button, [labelOf(button), ...icons]);
}

/** How strongly a button says that it is Send, from 0 up. It is negative if it says that it is something else. */
export function sendScore(button: HTMLElement): number {
  const all = allWordsOf(button);
  const label = labelOf(button);
  if (saysStop(button) || SPEECH.test(label) || NOT_SENDING.test(label)) return -1;
  if (SEND.test(label)) return 3;
  if (SEND.test(all) || button.getAttribute("type") === "submit") return 2;
  if (SPEECH.test(all) || NOT_SENDING.test(all) || button.matches('[aria-haspopup]:not([aria-haspopup="false"])')) {
    return -1;
  }
  return SEND_ICON.test(all) ? 1 : 0;
}

/** Whether a button beside the composer says that it is Stop, by its words or by a square icon. */
export function saysStop(button: HTMLElement): boolean {
  const all = allWordsOf(button);
  if (SPEECH.test(all)) return false;
  const shapes = button.querySelectorAll("svg :is(rect, path, circle, line, polygon, polyline)");
  return STOP.test(all) || (shapes.length === 1 && shapes[0]?.localName === "rect");
}

/** Whether a button anywhere in the page is labelled Stop, and little else. */
export function isLabelledStop(button: HTMLElement): boolean {
  const label = labelOf(button);
  const rest = label
    .replace(new RegExp(STOP, "g"), "")
    .replace(/generat\w*|respon\w*|stream\w*|生成|回答|响应|回复/g, "");
  return STOP.test(label) && rest.trim() === "";
}

export function saysCopy(button: HTMLElement): boolean {
  return COPY.test(allWordsOf(button)) && !NOT_THE_REPLY.test(labelOf(button));
}
