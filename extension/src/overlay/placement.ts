import { get, readable, type Readable } from "svelte/store";
import type { Loop } from "../loop/loop";
import { followScheme } from "./island";

const GAP = 6;
const ADRIFT_WIDTH = 560;
/** A site may draw its composer late, and some of its pages have none. */
const SHOW_ADRIFT_AFTER_MS = 3000;
/** A sidebar that opens moves the composer without any event that names it. */
const REMEASURE_MS = 500;

export interface Placement {
  shown: boolean;
  /** The composer was not found, so the dock stands in a corner. */
  adrift: boolean;
  left: number;
  bottom: number;
  width: number;
}

/** Where the dock stands: on the top edge of the composer's frame. */
export function followComposer({ controls, view, locator, site }: Loop, height: Readable<number>): Readable<Placement> {
  let foundAt = Date.now();
  let spaced: HTMLElement | undefined;

  /** In a chat of ours the dock gets room of its own, so that it never covers the last reply's buttons. */
  const makeRoom = (frame: HTMLElement | undefined) => {
    if (spaced !== frame) spaced?.style.removeProperty("margin-top");
    spaced = frame;
    frame?.style.setProperty("margin-top", `${get(height) + 2 * GAP}px`);
  };

  const measure = (): Placement => {
    followScheme(controls.composer() ?? document.body);
    const element = controls.frame();
    makeRoom(locator.openChat && element);
    const frame = element?.getBoundingClientRect();
    const { clientWidth } = document.documentElement;
    if (frame) {
      foundAt = Date.now();
      return {
        shown: true,
        adrift: false,
        left: frame.left,
        bottom: innerHeight - frame.top + GAP,
        width: frame.width,
      };
    }
    const isChatPage = !!locator.openChat || locator.chatId !== null || location.pathname === site.newChatPath;
    const shown = isChatPage && Date.now() - foundAt > SHOW_ADRIFT_AFTER_MS;
    const width = Math.min(ADRIFT_WIDTH, clientWidth - 32);
    return { shown, adrift: true, left: clientWidth - width - 16, bottom: 140, width };
  };
  return readable(measure(), (set) => {
    const update = () => set(measure());
    addEventListener("resize", update);
    setInterval(() => document.hidden || update(), REMEASURE_MS);
    view.subscribe(update);
    height.subscribe(update);
  });
}
