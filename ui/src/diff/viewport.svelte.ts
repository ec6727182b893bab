import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
  type VirtualItem,
} from "@tanstack/virtual-core";
import { untrack } from "svelte";
import type { Item } from "./items";

const estimate = (item: Item | undefined) =>
  item?.kind === "rows" ? item.rows.length * 20 : item?.kind === "hunk" ? 28 : 37;

/** Which items of a diff are in view. Lines wrap, so each item is measured once it is drawn. */
export class Viewport {
  visible = $state.raw<VirtualItem[]>([]);
  height = $state(0);
  /** The index of the item at the top edge. */
  top = $state(0);
  #element: HTMLElement | null = null;
  readonly #list: Virtualizer<HTMLElement, HTMLElement>;

  constructor(readonly items: Item[]) {
    this.#list = new Virtualizer({
      count: items.length,
      estimateSize: (index) => estimate(items[index]),
      getScrollElement: () => this.#element,
      overscan: 2,
      observeElementOffset,
      observeElementRect,
      scrollToFn: elementScroll,
      onChange: () => this.#read(),
    });
  }

  #read(): void {
    this.visible = this.#list.getVirtualItems();
    this.height = this.#list.getTotalSize();
    this.top = this.#list.range?.startIndex ?? 0;
  }

  scroller = (element: HTMLElement) =>
    untrack(() => {
      this.#element = element;
      const stop = this.#list._didMount();
      this.#list._willUpdate();
      this.#read();
      return stop;
    });

  /** The element carries its item's index in `data-index`. */
  measured = (element: HTMLElement) => {
    untrack(() => this.#list.measureElement(element));
    return () => queueMicrotask(() => this.#list.measureElement(null));
  };

  scrollTo(index: number): void {
    this.#list.scrollToIndex(index, { align: "start" });
  }
}
