/** The matches of `selector`. A site may have no selector for a thing, or one that this browser does not know. */
export function matchesOf(root: ParentNode, selector: string | undefined): HTMLElement[] {
  try {
    return selector ? [...root.querySelectorAll<HTMLElement>(selector)] : [];
  } catch {
    return [];
  }
}

/** The matches of `selector` that are not inside another. */
export function outermost(root: ParentNode, selector: string | undefined): HTMLElement[] {
  const found: HTMLElement[] = [];
  for (const element of matchesOf(root, selector)) {
    if (!found.at(-1)?.contains(element)) found.push(element);
  }
  return found;
}

/** The nearest match of `selector` that is `element` or is around it. */
export function closest(element: Element | null | undefined, selector: string | undefined): HTMLElement | undefined {
  try {
    return (selector && element?.closest<HTMLElement>(selector)) || undefined;
  } catch {
    return undefined;
  }
}

/** The matches of `selector` that the user can see or scroll to. */
export function visible(selector: string | undefined): HTMLElement[] {
  return matchesOf(document, selector).filter((element) => element.checkVisibility() && !hiddenBy(element));
}

/** The outermost element that hides `element`, by not being drawn or by clipping it to nothing. */
export function hiddenBy(element: Element): Element | undefined {
  let hider: Element | undefined;
  // What is taken out of the flow is not clipped by every box around it.
  let escapes: "fixed" | "absolute" | undefined;
  for (let it: Element | null = element; it && it !== document.body; it = it.parentElement) {
    const { display, overflow, position } = getComputedStyle(it);
    if (escapes === "absolute" && position !== "static") escapes = undefined;
    const clips = it !== element && !escapes && overflow !== "visible" && !["inline", "contents"].includes(display);
    if (display === "none" || (clips && (it.clientWidth === 0 || it.clientHeight === 0))) hider = it;
    if (escapes !== "fixed" && (position === "fixed" || position === "absolute")) escapes = position;
  }
  return hider;
}
