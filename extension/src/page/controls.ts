import type { Site } from "../sites/site";
import type { Limit } from "../stream/limit";
import { Discovery } from "./discover";
import { buttonsIn, isEnabled, isLabelledStop, saysStop } from "./discover/buttons";
import { EDITABLE, framesAround } from "./discover/composer";
import { limitNotices } from "./limits";
import { ancestorsOf, contains, findAll, isShown } from "./tree";
import { closest, visible } from "./visible";

/** Finds the site's own controls: by its selectors, and by discovery where they find nothing. */
export class Controls {
  readonly discovery = new Discovery();
  private readonly dismissed = new WeakMap<Element, string>();

  constructor(private readonly site: Site) {}

  composer(): HTMLElement | undefined {
    return this.selectedComposer() ?? this.discovery.composer();
  }

  /** The Send button, whether or not it is enabled, and never while it means Stop. */
  send(): HTMLElement | undefined {
    const composer = this.composer();
    const buttons = this.select(this.site.selectors.send).filter((button) => !this.isSelectedStop(button));
    for (const around of composer ? ancestorsOf(composer) : []) {
      const nearest = buttons.findLast((button) => contains(around, button));
      if (nearest) return nearest;
    }
    return buttons.at(-1) ?? (composer && this.discovery.send(composer));
  }

  /** The button that would stop the reply, while one is being written. */
  stop(): HTMLElement | undefined {
    const { send, stop } = this.site.selectors;
    const selected = [...this.select(stop), ...this.select(send)].find((button) => this.isSelectedStop(button));
    const composer = this.composerOfUnknownPage();
    // A button that is only guessed to be Stop might do something else.
    return selected ?? (composer && this.discovery.stops(composer).find((it) => saysStop(it) || isLabelledStop(it)));
  }

  /** Whether a click on `target` stops the reply. */
  isStop(target: Element): boolean {
    const composer = this.composerOfUnknownPage();
    const discovered = composer ? this.discovery.stops(composer) : [];
    return this.isSelectedStop(target) || discovered.some((button) => contains(button, target));
  }

  /** Whether the page shows that a reply is being written. */
  isWriting(): boolean {
    const { stop, writing } = this.site.selectors;
    if (this.select(stop).length > 0 || visible(writing).length > 0) return true;
    const composer = this.composerOfUnknownPage();
    return !!composer && this.discovery.isWriting(composer);
  }

  /** Lets discovery learn from the page as it is now. */
  observe(awaitsReply: boolean): void {
    const composer = this.composer();
    if (composer) this.discovery.observe(composer, awaitsReply);
  }

  /** The box that the site draws around the composer and its buttons. */
  frame(): HTMLElement | undefined {
    const composer = this.composer();
    if (!composer) return undefined;
    const frames = framesAround(composer);
    const form = frames.find((frame) => frame.matches("form, fieldset"));
    return form ?? frames.find((frame) => buttonsIn(frame).some(isShown)) ?? composer;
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

  private selectedComposer(): HTMLElement | undefined {
    return this.select(this.site.selectors.composer).findLast((box) => box.isContentEditable || box.matches(EDITABLE));
  }

  /** The composer, unless the site's selectors still fit the page and name its Stop. */
  private composerOfUnknownPage(): HTMLElement | undefined {
    const selected = this.selectedComposer();
    if (selected && this.site.selectors.stop) return undefined;
    return selected ?? this.discovery.composer();
  }

  private isSelectedStop(target: Element): boolean {
    const { send, stop, writing } = this.site.selectors;
    if (closest(target, stop)) return true;
    // Labels are translated. In any language, a Send button that works while the site is writing is its Stop.
    const button = closest(target, send);
    return !!button && isEnabled(button) && (visible(writing).length > 0 || saysStop(button));
  }

  private select(selector: string | undefined): HTMLElement[] {
    const found = visible(selector);
    // Only what the user pointed at can be in a shadow root, and looking there is slower.
    if (found.length > 0 || !selector?.startsWith(IN_SHADOW)) return found;
    return findAll(document.body, selector).filter(isShown);
  }
}

/** Starts a selector that is to be looked for in shadow roots too. It matches as `*` does. */
export const IN_SHADOW = ":not(html)";
