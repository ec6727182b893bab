/** Finds the fenced blocks in Markdown. What they mean is the engine's business. */

const FENCE = /^\s*(`{3,}|~{3,})([^`]*)$/;

/** A run of prose lines, or a fenced block. */
export interface Part {
  /** Its lines, without the fences. */
  text: string;
  /** The opening line of a block, and its closing line unless the text ends first. */
  fences?: { open: string; close: string | undefined };
}

/** With `nesting`, a tagged fence inside a block opens a pair of its own, as models often mean it to. */
export function partsOf(markdown: string, nesting = false): Part[] {
  const parts: Part[] = [];
  let lines: string[] = [];
  let open: { line: string; marks: string; depth: number } | undefined;
  for (const line of markdown.split(/\r?\n/)) {
    const [, marks, tag = ""] = FENCE.exec(line) ?? [];
    if (!open && marks) {
      if (lines.length > 0) parts.push({ text: lines.join("\n") });
      lines = [];
      open = { line, marks, depth: 1 };
      continue;
    }
    if (open && marks?.startsWith(open.marks)) {
      if (!tag.trim()) open.depth--;
      else if (nesting) open.depth++;
    }
    if (open?.depth !== 0) {
      lines.push(line);
      continue;
    }
    parts.push({ text: lines.join("\n"), fences: { open: open.line, close: line } });
    lines = [];
    open = undefined;
  }
  if (open) parts.push({ text: lines.join("\n"), fences: { open: open.line, close: undefined } });
  else if (lines.length > 0) parts.push({ text: lines.join("\n") });
  return parts;
}

export function writePart({ text, fences }: Part): string {
  return fences ? [fences.open, text, fences.close].filter(Boolean).join("\n") : text;
}

/** Whether the text stops inside a block, however its inner fences are read. */
export function endsInsideBlock(markdown: string): boolean {
  return [false, true].every((nesting) => {
    const fences = partsOf(markdown, nesting).at(-1)?.fences;
    return !!fences && fences.close === undefined;
  });
}
