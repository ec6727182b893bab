import type { Repairs } from "../preferences";
import type { Site } from "../sites/site";

const LIMIT_NOTICES = '[role="alert"], [class*="toast" i], [data-testid*="limit" i]';
const LIMIT_WORDS =
  /(reached|hit|exceeded).{0,40}(limit|cap)|limit (reached|exceeded)|rate limit|too many|too frequent|out of (free )?messages|server (is )?busy|unusual activity|上限|限额|频繁|繁忙|已用完/i;

/** Finds the site's own controls, by what the user pointed at or else by the site's selectors. */
export class Controls {
  repairs: Repairs = {};
  private readonly dismissed = new WeakMap<Element, string | null>();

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
    return target.closest(this.site.selectors.stop) !== null || (!!pointed && /stop|停止/i.test(lookOf(pointed)));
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

  showsLimit(): boolean {
    return this.limitNotices().some((notice) => this.dismissed.get(notice) !== notice.textContent);
  }

  /** The user has chosen to go on despite the notices that are showing. */
  dismissLimits(): void {
    for (const notice of this.limitNotices()) this.dismissed.set(notice, notice.textContent);
  }

  private limitNotices(): HTMLElement[] {
    const { body, codeBlock } = this.site.selectors;
    return visible(LIMIT_NOTICES).filter(
      (notice) => !notice.closest(`${body}, ${codeBlock}`) && LIMIT_WORDS.test(notice.textContent),
    );
  }
}

function visible(selector: string | undefined): HTMLElement[] {
  return selector ? [...document.querySelectorAll<HTMLElement>(selector)].filter((it) => it.checkVisibility()) : [];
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
