import { mount, unmount, type Component } from "svelte";
import { get, writable } from "svelte/store";
import { language } from "../i18n";
import theme from "../theme.css?inline";
import overlay from "./overlay.css?inline";

/** The page's own scheme, which need not be the system's. */
export const scheme = writable<"light" | "dark">("light");

let sheet: CSSStyleSheet | undefined;

export interface Island {
  host: HTMLElement;
  remove(): void;
}

/** Draws a component in a shadow root, out of reach of the page's styles and out of its text. */
export function createIsland<Props extends Record<string, unknown>>(
  tag: `codedrop-${string}`,
  component: Component<Props>,
  props: Props,
): Island {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(theme + overlay);
  }
  const host = document.createElement(tag);
  host.style.display = "block";
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [sheet];
  const target = shadow.appendChild(document.createElement("div"));
  target.className = "root";

  // The site's scripts can reach these buttons, and only the user may press them.
  shadow.addEventListener("click", (event) => event.isTrusted || event.stopPropagation(), true);

  const subscriptions = [
    scheme.subscribe((scheme) => (target.style.colorScheme = scheme)),
    language.subscribe((language) => (target.lang = language)),
  ];
  const instance = mount(component, { target, props });
  return {
    host,
    remove() {
      subscriptions.forEach((unsubscribe) => unsubscribe());
      void unmount(instance);
      host.remove();
    },
  };
}

const HIDDEN = "data-codedrop-hidden";

/** Hides an element of the page's, or shows it again. */
export function setHidden(element: HTMLElement, isHidden: boolean): void {
  if (element.hasAttribute(HIDDEN) === isHidden) return;
  element.toggleAttribute(HIDDEN, isHidden);
  element.style.setProperty("display", isHidden ? "none" : "", "important");
}

/** Takes back what an earlier script drew and hid. Firefox ends one without warning when the extension is updated. */
export function clearLeftovers(): void {
  for (const host of document.querySelectorAll("codedrop-dock, codedrop-card, codedrop-task, codedrop-fold"))
    host.remove();
  for (const element of document.querySelectorAll<HTMLElement>(`[${HIDDEN}]`)) setHidden(element, false);
}

/** Takes the scheme from the colour of the page's text: light text means a dark page. */
export function followScheme(sample: Element): void {
  const { color } = getComputedStyle(sample);
  const [first = 0, green = 0] = (color.match(/[\d.]+/g) ?? []).map(Number);
  const isLight = color.startsWith("rgb") ? green > 140 : first > (color.startsWith("l") ? 55 : 0.55);
  const next = isLight ? "dark" : "light";
  if (next !== get(scheme)) scheme.set(next);
}
