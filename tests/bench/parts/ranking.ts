import { ok } from "node:assert";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { largeTree } from "../rig/cache";
import { Place } from "../rig/place";
import { alone, type Row } from "../rig/report";
import { repeat } from "../rig/sampling";

const files = 2000;
const maxBytes = 48_000;
const partial = "still being indexed";
const request = "ext4_orphan_cleanup goes on after the journal has been aborted";
const wanted = "void ext4_orphan_cleanup(struct super_block *sb";

const row = (...args: Parameters<typeof alone>): Row => ({ ...alone(...args), table: "The first message" });

async function prompt(place: Place) {
  const run = await place.cli(["prompt", "--max-bytes", String(maxBytes), request]);
  ok(Buffer.byteLength(run.output) <= maxBytes + 1, "The first message is too long.");
  ok(run.output.includes(wanted), "The first message lacks the function that the request names.");
  return run;
}

/** Real code of an ordinary project's size: the large tree's file systems, with the requested one first. */
function ordinaryProject(): string {
  const place = new Place();
  const paths = ["fs/ext4", "fs", "lib"].flatMap((folder) =>
    readdirSync(join(largeTree, folder), { recursive: true, encoding: "utf8" })
      .filter((path) => /\.[ch]$/.test(path))
      .sort()
      .map((path) => join(folder, path)),
  );
  const chosen = [...new Set(paths)].slice(0, files);
  ok(chosen.length === files, `Only ${chosen.length} files were found.`);
  for (const path of chosen) place.write(path, readFileSync(join(largeTree, path), "utf8"));
  return place.root;
}

export default async function* () {
  const root = ordinaryProject();
  const cold = await repeat(5, async () => (await prompt(new Place(root))).ms);
  yield row("2,000 files, with no index", cold, "ms", 1000);

  const place = new Place(largeTree);
  const early = [await prompt(place)];
  while (early.at(-1)?.output.includes(partial)) {
    ok(early.length < 20, "The index is never finished.");
    early.push(await prompt(place));
  }
  yield row(
    "The large tree: the slowest request until it is indexed",
    [Math.max(...early.map(({ ms }) => ms))],
    "ms",
    5000,
  );
  yield row("Requests until it is indexed", [early.length], "times");

  const indexed = await repeat(7, () => prompt(place));
  const times = indexed.map(({ ms }) => ms);
  yield row("The large tree, once indexed", times, "ms", 2000);
  yield row("Peak memory of any of those", [Math.max(...[...early, ...indexed].map(({ mib }) => mib))], "MiB", 500);
}
