import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";

const beneath = (folder: string) => readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();

/** The files at any depth, relative to `folder` and with forward slashes. */
export const filesIn = (folder: string): string[] =>
  beneath(folder)
    .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile())
    .map((path) => path.replaceAll("\\", "/"));

function fingerprint(folder: string): string {
  const hash = createHash("sha256").update(beneath(folder).join("\0"));
  for (const path of filesIn(folder)) hash.update(readFileSync(join(folder, path))).update("\0");
  return hash.digest("hex");
}

/** Runs `rewrite`, and puts the old modification times back if it wrote just what the folder held before. */
export async function keepTimesIfSame(folder: string, rewrite: () => Promise<void>): Promise<void> {
  if (!existsSync(folder)) return rewrite();
  const before = fingerprint(folder);
  const paths = [".", ...beneath(folder)].map((path) => join(folder, path));
  // Rounded down to a second: a time that came back a fraction later would count as a change.
  const times = paths.map((path) => [path, Math.floor(statSync(path).mtimeMs / 1000)] as const);
  await rewrite();
  if (fingerprint(folder) === before) for (const [path, seconds] of times) utimesSync(path, seconds, seconds);
}
