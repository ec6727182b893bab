const LINE_ELEMENTS = "p, div, li, pre, tr, h1, h2, h3, h4, h5, h6, blockquote";

/**
 * The text of an editor or a code block, where `textContent` would join lines that are elements or end in `<br>`.
 *
 * With `asDrawn`, a newline at the end of a line's element makes no further line, as on the screen.
 */
export function linesOf(root: Element, skip?: string, asDrawn = false): string {
  const lines: string[] = [];
  let open: string | undefined;
  const close = () => {
    if (open !== undefined) lines.push(open);
    open = undefined;
  };
  const endLine = () => {
    if (asDrawn && open?.endsWith("\n")) open = open.slice(0, -1);
    close();
  };
  const visit = (node: Node) => {
    if (node instanceof Text) {
      if (node.data) open = (open ?? "") + node.data;
    } else if (node.nodeName === "BR") {
      open ??= "";
      close();
    } else if (node instanceof Element && !(skip && node.matches(skip))) {
      const isLine = node.matches(LINE_ELEMENTS);
      if (isLine) endLine();
      node.childNodes.forEach(visit);
      if (isLine) endLine();
    }
  };
  root.childNodes.forEach(visit);
  close();
  return lines.join("\n");
}
