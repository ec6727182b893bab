/** Lays what the user pointed at over a site's own selectors. */
import type { Control, Pointed, Repairs } from "../preferences";
import type { Site } from "./site";

export function withRepairs(site: Site, repairs: Repairs): Site {
  const selectors = { ...site.selectors };
  for (const [control, pointed] of Object.entries(repairs) as [Control, Pointed][]) {
    selectors[control] = control === "composer" ? pointed.selector : withLook(pointed);
  }
  if (repairs.copy) delete selectors.copyMenu;
  if (repairs.reply) delete selectors.body;
  return { ...site, selectors };
}

/** A selector that matches a button only while it has the label and the icon that it was pointed at with. */
function withLook({ selector, look }: Pointed): string {
  const parts = look.split("|");
  const label = parts[0];
  const icon = parts.at(-1);
  const quoted = (text: string) => `"${text.replace(/["\\\n\r]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)}"`;
  return selector + (label ? `[aria-label=${quoted(label)}]` : "") + (icon ? `:has(path[d^=${quoted(icon)}])` : "");
}
