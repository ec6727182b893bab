import { get, readable, type Readable } from "svelte/store";
import type { Loop } from "../loop/loop";
import { ancestorsOf } from "../page/tree";
import { followScheme } from "./island";

const GAP = 6;
const MIN_LAYER = 999;
const TOP_LAYER = 2147483646;
const ADRIFT_WIDTH = 560;
/** A site may draw its composer late, and some of its pages have none. */
const SHOW_ADRIFT_AFTER_MS = 3000;
/** A sidebar that opens moves the composer without any event that names it. */
const REMEASURE_MS = 500;

export interface Placement {
  shown: boolean;
  left: number;
  bottom: number;
  width: number;
  /** Its `z-index`. */
  layer: number;
}

/** Where the dock stands: on the top edge of the composer's frame, or in a corner if there is none. */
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
    if (element && frame) {
      foundAt = Date.now();
      return {
        shown: true,
        left: frame.left,
        bottom: bottomBeside(frame, get(height)),
        width: frame.width,
        layer: layerOf(element),
      };
    }
    const isChatPage = !!locator.openChat || locator.chatId !== null || location.pathname === site.newChatPath;
    const shown = isChatPage && Date.now() - foundAt > SHOW_ADRIFT_AFTER_MS;
    const width = Math.min(ADRIFT_WIDTH, clientWidth - 32);
    return { shown, left: clientWidth - width - 16, bottom: 140, width, layer: TOP_LAYER };
  };
  return readable(measure(), (set) => {
    const update = () => set(measure());
    addEventListener("resize", update);
    setInterval(() => document.hidden || update(), REMEASURE_MS);
    view.subscribe(update);
    height.subscribe(update);
  });
}

/** Above the frame, or below it if there is no room above, and never out of the window. */
function bottomBeside(frame: DOMRect, height: number): number {
  const hasRoomAbove = frame.top >= height + GAP;
  const edge = hasRoomAbove ? frame.top - GAP : frame.bottom + GAP + height;
  return innerHeight - Math.max(height, Math.min(edge, innerHeight - GAP));
}

/** As high as the composer is, so that the page's own dialogs and menus still cover the dock. */
function layerOf(frame: HTMLElement): number {
  const layers = [frame, ...ancestorsOf(frame)].map((element) => Number(getComputedStyle(element).zIndex) || 0);
  return Math.max(MIN_LAYER, ...layers);
}
