import type { Layout } from "./items";

const key = "diff.layout";
let current = $state<Layout>(localStorage.getItem(key) === "split" ? "split" : "unified");

/** How the user last chose to see diffs. */
export const layout = () => current;

export function setLayout(next: Layout): void {
  current = next;
  localStorage.setItem(key, next);
}
