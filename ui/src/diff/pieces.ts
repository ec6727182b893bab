import { runs } from "../parts/invisible";
import type { Cell } from "./items";
import type { Token } from "./syntax";

export interface Piece {
  text: string;
  /** Its classes. */
  style: string;
}

/** Cuts a cell wherever its syntax or its changed words begin or end. */
export function piecesOf({ line, start, end }: Cell, tokens: Token[]): Piece[] {
  const words = line.words.filter(([from, to]) => to > start && from < end);
  const edges = [start, end, ...words.flat(), ...tokens.flatMap((token) => [token.start, token.end])];
  const cuts = [...new Set(edges)].filter((cut) => cut >= start && cut <= end).sort((a, b) => a - b);
  return cuts.slice(0, -1).flatMap((cut, index) => {
    const syntax = tokens.find((token) => token.start <= cut && cut < token.end)?.style ?? "";
    const style = words.some(([from, to]) => from <= cut && cut < to) ? `${syntax} word` : syntax;
    return runs(line.text.slice(cut, cuts[index + 1])).map(({ text, spelled }) => ({
      text,
      style: spelled ? "spelled" : style,
    }));
  });
}
