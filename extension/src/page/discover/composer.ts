/** Finds the box in which the user writes to the model, on a page of which nothing is known. */
import { ancestorsOf, findAll, isShown } from "../tree";
import { buttonsIn, sendScore, wordsOf } from "./buttons";

export const EDITABLE =
  'textarea, [contenteditable]:not([contenteditable="false"]), input:is([type="text"], :not([type]))';

const ELSEWHERE = 'nav, pre, .cm-editor, .monaco-editor, [role="search"], [aria-hidden="true"]';
const CHAT_WORDS = /\b(message|chat|prompt|ask|question|composer|reply)\b|消息|提问|问题|聊天|对话/;
const OTHER_WORDS = /\b(search|filter|system|title|rename|email|user ?name|api key|url)\b|搜索|系统|标题/;
const MIN_WIDTH = 150;
const MIN_SCORE = 2;
/** With two boxes closer in score than this, the user is asked to point. */
const MIN_LEAD = 1;
/** How far beyond the composer, in pixels, the box with its buttons may reach. */
const MAX_FRAME_REACH = 180;

/** Gives nothing if no box is plainly the composer. */
export function discoverComposer(): HTMLElement | undefined {
  const [best, second] = findAll(document.body, EDITABLE, ELSEWHERE)
    .filter((box) => isShown(box) && box.getBoundingClientRect().width >= MIN_WIDTH && !box.matches("[readonly]"))
    .map((box) => ({ box, score: scoreOf(box) }))
    .sort((a, b) => b.score - a.score);
  if (!best || best.score < MIN_SCORE) return undefined;
  return !second || best.score - second.score >= MIN_LEAD ? best.box : undefined;
}

function scoreOf(box: HTMLElement): number {
  const { width, bottom } = box.getBoundingClientRect();
  const labels = box instanceof HTMLTextAreaElement || box instanceof HTMLInputElement ? [...(box.labels ?? [])] : [];
  const words = wordsOf(box, [box.getAttribute("placeholder"), ...labels.map(({ textContent }) => textContent)]);
  const hasSend = framesAround(box).some((frame) => buttonsIn(frame).some((button) => sendScore(button) > 0));
  let score = width / innerWidth + 2 * Math.min(bottom / innerHeight, 1);
  if (hasSend) score += 2;
  if (!(box instanceof HTMLInputElement)) score += 1;
  if (CHAT_WORDS.test(words)) score += 1;
  if (OTHER_WORDS.test(words) && !CHAT_WORDS.test(words)) score -= 3;
  return score;
}

/** The elements around the composer that are too small to hold the transcript, nearest first. */
export function framesAround(composer: HTMLElement): HTMLElement[] {
  const tallest = composer.getBoundingClientRect().height + MAX_FRAME_REACH;
  const ancestors = ancestorsOf(composer).filter((ancestor) => !ancestor.matches("html, body"));
  // A long message scrolls in a wrapper that is shorter than the composer.
  const tooTall = ancestors.findIndex(
    (ancestor) => ancestor.matches("main") || ancestor.getBoundingClientRect().height > Math.min(tallest, innerHeight),
  );
  return tooTall < 0 ? ancestors : ancestors.slice(0, tooTall);
}
