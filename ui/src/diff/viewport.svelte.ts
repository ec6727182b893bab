import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
  type VirtualItem,
} from "@tanstack/virtual-core";
import { tick, untrack } from "svelte";
import type { Item } from "./items";
import type { Place } from "./reading.svelte";

const estimate = (item: Item | undefined) =>
  item?.kind === "rows" ? item.rows.length * 20 : item?.kind === "hunk" ? 28 : 37;

/** Which items of a diff are in view. Lines wrap, so each item is measured once it is drawn. */
export class Viewport {
  items = $state.raw<Item[]>([]);
  visible = $state.raw<VirtualItem[]>([]);
  height = $state(0);
  /** The index of the item at the top edge. */
  top = $state(0);
  #element: HTMLElement | null = null;
  /** Set while it is on its way to the place that it keeps. */
  #returning = false;
  readonly #list = new Virtualizer<HTMLElement, HTMLElement>(this.#options([]));

  /** It opens at `kept.place`, and keeps that up to date. */
  constructor(private readonly kept: { place: Place | undefined }) {}

  #options(items: Item[]) {
    return {
      count: items.length,
      estimateSize: (index: number) => estimate(items[index]),
      getItemKey: (index: number) => items[index]?.key ?? index,
      getScrollElement: () => this.#element,
      overscan: 2,
      observeElementOffset,
      observeElementRect,
      scrollToFn: elementScroll,
      onChange: () => this.#read(),
    };
  }

  #read(): void {
    this.visible = this.#list.getVirtualItems();
    this.height = this.#list.getTotalSize();
    this.top = this.#list.range?.startIndex ?? 0;
  }

  /** Notes the place at the top edge, after the user has scrolled. */
  notePlace = () => {
    const offset = this.#element?.scrollTop ?? 0;
    const top = this.#list.getVirtualItemForOffset(offset);
    const item = top && this.items[top.index];
    if (item && !this.#returning)
      this.kept.place = { path: item.file.path, at: item.at, depth: item.depth, pixels: offset - top.start };
  };

  /** Shows other items, with the same part of the same file at the top edge. */
  show(items: Item[]): void {
    untrack(() => {
      this.items = items;
      this.#list.setOptions(this.#options(items));
      this.#read();
      this.#returning = true;
      void tick().then(() => this.#returnToPlace());
    });
  }

  #returnToPlace(): void {
    this.#returning = false;
    const { place } = this.kept;
    if (!place) return;
    const heads = this.items.filter(({ kind, file }) => kind === "file" && file.path === place.path);
    const at = (heads.find((head) => head.at === place.at) ?? heads[0])?.at;
    const index = this.items.findLastIndex((item) => item.at === at && item.depth <= place.depth);
    const start = this.#list.getOffsetForIndex(index, "start")?.[0];
    if (index < 0 || start === undefined) return;
    if (this.items[index]?.depth === place.depth) this.#list.scrollToOffset(start + place.pixels);
    else this.scrollTo(index);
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

  scrollTo(index: number, align: "start" | "center" = "start"): void {
    this.#list.scrollToIndex(index, { align });
  }
}
