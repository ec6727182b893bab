/** The page as one tree, with its open shadow roots, since some chat pages draw everything in those. */

/** What the extension draws is no part of the page. */
export const isOurs = (element: Element): boolean => element.localName.startsWith("codedrop-");

export function parentOf(node: Node): HTMLElement | null {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? (parent.host as HTMLElement) : node.parentElement;
}

/** The elements around `node`, nearest first. */
export function ancestorsOf(node: Node): HTMLElement[] {
  const ancestors: HTMLElement[] = [];
  for (let parent = parentOf(node); parent; parent = parentOf(parent)) ancestors.push(parent);
  return ancestors;
}

export function contains(outer: Node, inner: Node): boolean {
  return outer.contains(inner) || ancestorsOf(inner).some((ancestor) => ancestor === outer);
}

/** The lowest element around both nodes. */
export function commonAncestor(first: Node, second: Node): HTMLElement | undefined {
  const around = new Set(ancestorsOf(second));
  return ancestorsOf(first).find((ancestor) => around.has(ancestor));
}

/** Whether `first` starts before `second`. */
export function precedes(first: Node, second: Node): boolean {
  for (const a of withHosts(first)) {
    const b = withHosts(second).find((node) => node.getRootNode() === a.getRootNode());
    if (b) return a === b ? a === first && b !== second : isFollowedBy(a, b);
  }
  return false;
}

const isFollowedBy = (a: Node, b: Node): boolean =>
  (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;

function withHosts(node: Node): Node[] {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? [node, ...withHosts(root.host)] : [node];
}

/** Calls `visit` with `root` and each node beneath it, in order. It passes over what matches `skip`. */
function walk(root: Node, visit: (node: Node) => void, skip?: string): void {
  if (root instanceof Element && (isOurs(root) || (skip && root.matches(skip)))) return;
  visit(root);
  if (root instanceof Element && root.shadowRoot) walk(root.shadowRoot, visit, skip);
  for (let child = root.firstChild; child; child = child.nextSibling) walk(child, visit, skip);
}

/** The matches of `selector`, from `root` itself down. */
export function findAll(root: Node, selector: string, skip?: string): HTMLElement[] {
  const found: HTMLElement[] = [];
  const collect = (node: Node): void => {
    if (node instanceof Element && node.matches(selector)) found.push(node as HTMLElement);
  };
  walk(root, collect, skip);
  return found;
}

export function textNodesIn(root: Node, skip?: string): Text[] {
  const found: Text[] = [];
  const collect = (node: Node): void => {
    if (node instanceof Text) found.push(node);
  };
  walk(root, collect, ["script, style, template", skip].filter(Boolean).join(", "));
  return found;
}

export function textIn(root: Node, skip?: string): string {
  return textNodesIn(root, skip)
    .map(({ data }) => data)
    .join("");
}

/** The element that has the focus. */
export function focused(): Element | null {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** The element at a point of the window, beneath whatever the extension draws there. */
export function elementAt(x: number, y: number): Element | undefined {
  let element = document.elementsFromPoint(x, y).find((found) => !isOurs(found));
  while (element?.shadowRoot) {
    const root = element.shadowRoot;
    const inner = root.elementsFromPoint(x, y).find((found) => root.contains(found));
    if (!inner) break;
    element = inner;
  }
  return element;
}

export function isShown(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true });
}
