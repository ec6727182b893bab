import { isTraversal, parse, SelectorType, type Selector } from "css-what";

const MAX_COMBINATORS = 12;
/** `:is(a b)` may search. A selector inside that one may not, since each level multiplies the work. */
const MAX_SEARCHING_DEPTH = 1;
const MAX_DEPTH = 2;

const NESTING = new Set(["is", "where", "not", "has"]);
const PLAIN = /^((first|last|only)-(child|of-type)|disabled|enabled|checked|empty|root)$/;
const COUNTING = /^nth-(last-)?(child|of-type)$/;

/**
 * Says why a selector from a file may not be used, if it may not.
 *
 * Selectors are matched many times a second, so what searches along siblings, or nests searches, is refused.
 */
export function selectorFault(selector: string): string | undefined {
  try {
    // The browser is stricter than the parser. A service worker has no document to ask.
    globalThis.document?.createDocumentFragment().querySelector(selector);
    const alternatives = parse(selector);
    return alternatives.length === 0 ? "is empty" : faultIn(alternatives, 0);
  } catch {
    return "is not a CSS selector";
  }
}

function faultIn(alternatives: Selector[][], depth: number): string | undefined {
  if (depth > MAX_DEPTH) return "nests too deeply";
  for (const tokens of alternatives) {
    const combinators = tokens.filter(isTraversal).length;
    if (combinators > MAX_COMBINATORS) return `has more than ${MAX_COMBINATORS} steps`;
    if (combinators > 0 && depth > MAX_SEARCHING_DEPTH) return "nests too deeply";
    const fault = tokens.map((token) => faultOf(token, depth)).find(Boolean);
    if (fault) return fault;
  }
  return undefined;
}

function faultOf(token: Selector, depth: number): string | undefined {
  switch (token.type) {
    case SelectorType.Sibling:
      return "uses ~, which can be slow; use + or a parent";
    case SelectorType.Parent:
    case SelectorType.ColumnCombinator:
    case SelectorType.PseudoElement:
      return "does not select elements";
    case SelectorType.Pseudo: {
      const { name, data } = token;
      if (NESTING.has(name) && Array.isArray(data)) return faultIn(data, depth + 1);
      const isCount = COUNTING.test(name) && /^\d+$/.test(String(data));
      return isCount || (PLAIN.test(name) && data === null) ? undefined : `uses :${name} in a way that is not allowed`;
    }
    default:
      return undefined;
  }
}
