import { runs } from "../parts/invisible";
import type { Cell } from "./items";
import type { Token } from "./syntax";

export interface Piece {
  text: string;
  /** Its classes. */
  style: string;
}

/** Cuts a cell wherever its syntax, its changed words or what was `found` in it begin or end. */
export function piecesOf({ line, start, end }: Cell, tokens: Token[], found: Token[] = []): Piece[] {
  const words = line.words.map(([from, to]) => ({ start: from, end: to, style: "word" }));
  const marks = [...tokens, ...words, ...found].filter((mark) => mark.end > start && mark.start < end);
  const edges = [start, end, ...marks.flatMap((mark) => [mark.start, mark.end])];
  const cuts = [...new Set(edges)].filter((cut) => cut >= start && cut <= end).sort((a, b) => a - b);
  return cuts.slice(0, -1).flatMap((cut, index) => {
    const style = marks.flatMap((mark) => (mark.start <= cut && cut < mark.end ? mark.style : [])).join(" ");
    return runs(line.text.slice(cut, cuts[index + 1])).map(({ text, spelled }) => ({
      text,
      style: spelled ? "spelled" : style,
    }));
  });
}
