/**
 * Finds a chat page's controls with no knowledge of the site.
 *
 * Names and structure come first. Where they say nothing, behaviour decides: Send is the button that wakes when the
 * composer gets text, and a button that appears in its place after a send means that a reply is being written.
 */
import { readComposer } from "../composer";
import { findAll, isShown } from "../tree";
import { BUTTONS, buttonsIn, isEnabled, isLabelledStop, lookOf, saysStop, sendScore } from "./buttons";
import { discoverComposer, framesAround } from "./composer";

const SEARCH_AGAIN_MS = 1000;
/** Waking with the text counts as much as a name in the markup does. */
const WAKING_SCORE = 2;
/** A sign that the page has never been without may be part of its furniture. It counts only while the page changes. */
const FURNITURE_AFTER_MS = 5000;
/** An unknown button or a spinner that outlasts the page's changes by this long is no sign of writing. */
const WEAK_SIGN_TIMEOUT_MS = 30_000;
const SPINNERS = '[aria-busy="true"], [role="progressbar"], [class*="spinner" i], [class*="typing-indicator" i]';

export class Discovery {
  private found: { composer: HTMLElement | undefined; at: number } | undefined;
  /** The looks of the composer's buttons that worked when it was last empty. */
  private enabledWhenEmpty: Set<string> | undefined;
  /** The looks that the composer's buttons have had while no reply was awaited. */
  private readonly restingLooks = new Set<string>();
  private sendLook: string | undefined;
  private awaitsReply = false;
  private wasSeenResting = false;
  private spinsAtRest = false;
  /** The page shows Stop or locks its composer as it writes, so its spinners are for other things. */
  private hasBetterSign = false;
  private changedAt = Date.now();

  composer(): HTMLElement | undefined {
    const last = this.found?.composer;
    const kept = last?.isConnected && isShown(last) ? last : undefined;
    if (this.found && kept === last && Date.now() - this.found.at < SEARCH_AGAIN_MS) return kept;
    // A page may make its composer read-only while it writes.
    this.found = { composer: discoverComposer() ?? kept, at: Date.now() };
    return this.found.composer;
  }

  pageChanged(): void {
    this.changedAt = Date.now();
  }

  /** Notes how the composer's buttons look now. */
  observe(composer: HTMLElement, awaitsReply: boolean): void {
    this.awaitsReply = awaitsReply;
    if (awaitsReply) return;
    this.spinsAtRest = showsSpinner();
    const buttons = buttonsBeside(composer);
    for (const button of buttons) this.restingLooks.add(lookOf(button));
    if (!readComposer(composer).trim()) this.enabledWhenEmpty = new Set(buttons.filter(isEnabled).map(lookOf));
  }

  /** Gives nothing if no one button stands out. */
  send(composer: HTMLElement): HTMLElement | undefined {
    const hasText = readComposer(composer).trim() !== "";
    const [best, second] = buttonsBeside(composer)
      .map((button) => ({ button, score: this.sendScore(button, hasText) }))
      .sort((a, b) => b.score - a.score);
    if (!best || best.score <= 0 || best.score === second?.score) return undefined;
    if (hasText) this.sendLook = lookOf(best.button);
    return best.button;
  }

  private sendScore(button: HTMLElement, hasText: boolean): number {
    const score = sendScore(button);
    if (score < 0) return score;
    const look = lookOf(button);
    const woke = hasText && isEnabled(button) && this.enabledWhenEmpty?.has(look) === false;
    return woke || look === this.sendLook ? score + WAKING_SCORE : score;
  }

  /** The buttons that would stop a reply. */
  stops(composer: HTMLElement): HTMLElement[] {
    const labelled = findAll(document.body, BUTTONS, "nav, pre").filter(isLabelledStop);
    return [...buttonsBeside(composer).filter(saysStop), ...labelled.filter(isShown), ...this.unknown(composer)].filter(
      isEnabled,
    );
  }

  isWriting(composer: HTMLElement): boolean {
    const isLocked = composer.matches(':disabled, [readonly], [contenteditable="false"]');
    if (isLocked || this.stops(composer).length > 0) {
      this.hasBetterSign ||= this.wasSeenResting;
      return this.wasSeenResting || this.quietFor < FURNITURE_AFTER_MS;
    }
    this.wasSeenResting = true;
    if (this.hasBetterSign) return false;
    return this.awaitsReply && !this.spinsAtRest && this.quietFor < WEAK_SIGN_TIMEOUT_MS && showsSpinner();
  }

  private get quietFor(): number {
    return Date.now() - this.changedAt;
  }

  /** The buttons that have come in place of Send since our message went, and that were never seen at rest. */
  private unknown(composer: HTMLElement): HTMLElement[] {
    if (!this.awaitsReply || !this.enabledWhenEmpty || this.quietFor > WEAK_SIGN_TIMEOUT_MS) return [];
    const buttons = buttonsBeside(composer);
    if (this.sendLook === undefined || buttons.some((button) => lookOf(button) === this.sendLook)) return [];
    const rightmost = buttons.sort((a, b) => b.getBoundingClientRect().right - a.getBoundingClientRect().right)[0];
    return rightmost && sendScore(rightmost) === 0 && !this.restingLooks.has(lookOf(rightmost)) ? [rightmost] : [];
  }
}

function buttonsBeside(composer: HTMLElement): HTMLElement[] {
  const frame = framesAround(composer).at(-1);
  return frame ? buttonsIn(frame).filter(isShown) : [];
}

function showsSpinner(): boolean {
  return [...document.querySelectorAll(SPINNERS)].some((spinner) => spinner.checkVisibility({ opacityProperty: true }));
}
