/** Readers for JSON from a site, which may have any shape. */

export type Json = Record<string, unknown>;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isContainer(value: unknown): value is Json {
  return typeof value === "object" && value !== null;
}

export function at(value: unknown, ...path: (string | number)[]): unknown {
  return path.reduce((node, key) => (isContainer(node) && Object.hasOwn(node, key) ? node[key] : undefined), value);
}

/** The string at `path`; a number counts, since ids come as either. */
export function textAt(value: unknown, ...path: (string | number)[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === "string" || typeof found === "number" ? String(found) : undefined;
}

export function listAt(value: unknown, ...path: (string | number)[]): unknown[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}
