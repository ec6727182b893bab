import { numbered } from "../../desktop/rig/replies";

const lineBytes = 100;

/** Line `n` of a source file: 100 bytes with its ending, some of them Chinese. */
export function sourceLine(n: number, version = 0): string {
  const code = `export const price${n} = (count: number) => Math.round(count * ${version}.5); // 单价 `;
  return code + "-".repeat(lineBytes - 1 - Buffer.byteLength(code));
}

/** A source file. Its versions differ in the first line, and with `every` in one of that many. */
export const source = (bytes: number, version = 0, every = Infinity) =>
  numbered(bytes / lineBytes, (n) => sourceLine(n, (n - 1) % every === 0 ? version : 0));

export const size = (bytes: number) => (bytes < 1e6 ? `${bytes / 1e3} KB` : `${bytes / 1e6} MB`);
