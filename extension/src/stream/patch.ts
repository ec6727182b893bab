import { at, isContainer } from "./json";

/**
 * Replaces the value at a slash-separated `path` with what `change` makes of it, and returns the new root.
 *
 * A negative index counts from the end. A path whose parent does not exist changes nothing.
 */
export function patch(root: unknown, path: string, change: (old: unknown) => unknown): unknown {
  return patchKeys(root, path.split("/").filter(Boolean), change);
}

function patchKeys(node: unknown, [step, ...rest]: string[], change: (old: unknown) => unknown): unknown {
  if (step === undefined) return change(node);
  if (!isContainer(node) || step === "__proto__") return node;
  const key = Array.isArray(node) && step.startsWith("-") ? String(node.length + Number(step)) : step;
  node[key] = patchKeys(at(node, key), rest, change);
  return node;
}

/** Joins strings, extends arrays and merges objects. */
export function appended(old: unknown, addition: unknown): unknown {
  if (typeof old === "string" && typeof addition === "string") return old + addition;
  if (Array.isArray(old)) return old.concat(addition);
  if (isContainer(old) && isContainer(addition)) return { ...old, ...addition };
  return addition;
}
