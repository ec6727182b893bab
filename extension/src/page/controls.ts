import type { Repairs } from "../preferences";
import type { Site } from "../sites/site";
import type { Limit } from "../stream/limit";
import { limitNotices } from "./limits";
import { closest, visible } from "./visible";

/** Finds the site's own controls, by what the user pointed at or else by the site's selectors. */
export class Controls {
  repairs: Repairs = {};
  private readonly dismissed = new WeakMap<Element, string>();

  constructor(private readonly site: Site) {}

  composer(): HTMLElement | undefined {
    const find = (selector?: string) => visible(selector).findLast(isEditable);
    return find(this.repairs.composer?.selector) ?? find(this.site.selectors.composer);
  }

  /** The Send button, whether or not it is enabled, and never while it means Stop. */
  send(): HTMLElement | undefined {
    const pointed = visible(this.repairs.send?.selector).filter((button) => lookOf(button) === this.repairs.send?.look);
    const found = pointed.length > 0 ? pointed : visible(this.site.selectors.send);
    const buttons = found.filter((button) => !this.isStop(button));
    for (let around = this.composer()?.parentElement; around; around = around.parentElement) {
      const nearest = buttons.findLast((button) => around.contains(button));
      if (nearest) return nearest;
    }
    return buttons.at(-1);
  }

  /** Whether a click on `target` stops the reply. */
  isStop(target: Element): boolean {
    const pointed = this.repairs.send && target.closest(this.repairs.send.selector);
    if (closest(target, this.site.selectors.stop) || (pointed && /stop|停止/i.test(lookOf(pointed)))) return true;
    // Labels are translated. In any language, a Send button that works while the site is writing is its Stop.
    const { send, writing } = this.site.selectors;
    const button = closest(target, send);
    return !!button && isEnabled(button) && visible(writing).length > 0;
  }

  /** Whether the page shows that a reply is being written. */
  isWriting(): boolean {
    const { stop, writing } = this.site.selectors;
    return visible(stop).length > 0 || visible(writing).length > 0;
  }

  /** The box that the site draws around the composer and its buttons. */
  frame(): HTMLElement | undefined {
    const composer = this.composer();
    const form = composer?.closest<HTMLElement>("form, fieldset");
    return form ?? composer?.parentElement?.closest<HTMLElement>(':has(button, [role="button"]):not(body)') ?? composer;
  }

  /** The ban, spent quota or captcha that the page shows, unless the user has chosen to go on despite it. */
  limit(): Limit | undefined {
    const notices = limitNotices(this.site.selectors);
    return notices.find(({ element, limit }) => this.dismissed.get(element) !== limit.words)?.limit;
  }

  /** The user has chosen to go on despite the notices that are showing. */
  dismissLimits(): void {
    for (const { element, limit } of limitNotices(this.site.selectors)) this.dismissed.set(element, limit.words);
  }

  /** Whether the site shows rival replies, and waits for the user to choose one. */
  showsRivals(): boolean {
    return visible(this.site.selectors.rivals).length > 0;
  }
}

export function isEditable(element: Element): element is HTMLElement {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
}

export function isEnabled(button: HTMLElement): boolean {
  const disabledByClass = [...button.classList].some((name) => /(^|[-_])disabled$/.test(name));
  return !disabledByClass && !button.matches(':disabled, [aria-disabled="true"]');
}

export function lookOf(button: Element): string {
  const icon = button.querySelector("path")?.getAttribute("d")?.slice(0, 24);
  return [button.getAttribute("aria-label"), button.textContent.trim(), icon].join("|");
}
