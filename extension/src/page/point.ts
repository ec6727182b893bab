/** Turns what the user points at into a selector. */
import { finder } from "@medv/finder";
import type { Control, Pointed } from "../preferences";
import { IN_SHADOW } from "./controls";
import { buttonAround, lookOf } from "./discover/buttons";
import { EDITABLE } from "./discover/composer";
import { ancestorsOf } from "./tree";

/** These come and go with the control's state. */
const PASSING = /disabled|focus|hover|active|empty|last|streaming/i;
const NAMING_ATTRIBUTES = ["data-testid", "data-role", "role", "type", "name", "contenteditable"];
const MAX_CLASSES = 6;

const isLasting = (className: string): boolean => /^[a-z][a-z_-]+$/i.test(className) && !PASSING.test(className);

/** The control of this kind that `element` is part of. `ownTexts` are texts of our messages, which no reply holds. */
export function controlAround(
  element: Element | null | undefined,
  control: Control,
  ownTexts: Node[],
): Element | undefined {
  if (!element) return undefined;
  if (control === "composer") return element.closest(EDITABLE) ?? undefined;
  if (control !== "reply") return element.closest(EDITABLE) ? undefined : buttonAround(element);
  const block = element.closest("p, li, pre, h1, h2, h3, h4, table");
  return (block ? ancestorsOf(block) : [element, ...ancestorsOf(element)]).find((around) => {
    const kind = kindOf(around);
    return kind !== around.localName && !ownTexts.some(({ parentElement }) => parentElement?.closest(kind));
  });
}

export function describe(element: Element, control: Control): Pointed {
  const look = control === "composer" || control === "reply" ? "||" : lookOf(element);
  if (element.getRootNode() !== document) return { selector: `${IN_SHADOW}:is(${kindOf(element)})`, look };
  // There is one composer, one Send and one Stop, but each reply has its own Copy.
  if (control === "reply") return { selector: kindOf(element), look };
  if (control === "copy") return { selector: placeOf(element), look };
  const attr = (name: string, value: string) => NAMING_ATTRIBUTES.includes(name) && value !== "";
  return { selector: finder(element, { className: isLasting, attr }), look };
}

/** A selector for the buttons like this one. One that has only its text to tell it by is told by its place. */
function placeOf(button: Element): string {
  const parent = button.parentElement;
  if (!parent || button.matches("[aria-label], [data-testid], :has(path)")) return kindOf(button);
  return `${kindOf(parent)} > ${kindOf(button)}:nth-child(${[...parent.children].indexOf(button) + 1})`;
}

/** A selector for the elements that are made like this one. */
function kindOf(element: Element): string {
  const classes = [...element.classList].filter(isLasting).slice(0, MAX_CLASSES);
  const attributes = NAMING_ATTRIBUTES.filter((name) => /^[a-z_-]+$/i.test(element.getAttribute(name) ?? ""));
  return [
    element.localName,
    ...classes.map((name) => `.${name}`),
    ...attributes.map((name) => `[${name}="${element.getAttribute(name)}"]`),
  ].join("");
}
