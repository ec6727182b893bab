import { finder } from "@medv/finder";
import type { Control, Pointed } from "../preferences";
import { isEditable, lookOf } from "./controls";

const CANDIDATES: Record<Control, string> = {
  composer: 'textarea, [contenteditable]:not([contenteditable="false"])',
  send: 'button, [role="button"], input[type="submit"]',
};

/** These come and go with the control's state. */
const PASSING = /disabled|focus|hover|active|empty/i;

/** The control of this kind that `element` is part of. */
export function controlAround(element: Element | null | undefined, control: Control): Element | undefined {
  const found = element?.closest(CANDIDATES[control]) ?? undefined;
  if (found || control === "composer" || !element || isEditable(element)) return found;
  // A site may draw its button with a plain element, which then shows a hand.
  let clickable: Element | undefined;
  for (let it: Element | null = element; it && getComputedStyle(it).cursor === "pointer"; it = it.parentElement) {
    clickable = it;
  }
  return clickable;
}

export function describe(element: Element): Pointed {
  const selector = finder(element, {
    className: (name) => /^[a-z][a-z_-]+$/i.test(name) && !PASSING.test(name),
    attr: (name, value) => ["data-testid", "role", "type", "name", "contenteditable"].includes(name) && value !== "",
  });
  return { selector, look: lookOf(element) };
}
