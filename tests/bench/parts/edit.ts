import { ok } from "node:assert";
import { closeSync, fsyncSync, openSync, renameSync, writeSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "../rig/cache";
import { acceptEdits, Place } from "../rig/place";
import { versus } from "../rig/report";
import { interleave } from "../rig/sampling";
import { source, sourceLine } from "../rig/source";

const bytes = 10_000;

function bareWriter() {
  const folder = scratch();
  const [draft, file] = [join(folder, "draft"), join(folder, "prices.ts")];
  let version = 0;
  return () => {
    const content = Buffer.from(source(bytes, ++version));
    const start = performance.now();
    const written = openSync(draft, "w");
    writeSync(written, content);
    fsyncSync(written);
    closeSync(written);
    renameSync(draft, file);
    const parent = openSync(folder, "r");
    fsyncSync(parent);
    closeSync(parent);
    return performance.now() - start;
  };
}

export default async function* () {
  const path = "prices.ts";
  const place = new Place().write(path, source(bytes));
  const client = await place.mcp(...acceptEdits);
  let version = 0;
  const check = () => ok(place.read(path) === source(bytes, version), `The file is not at version ${version}.`);
  const edit = async () => {
    const change = { path, search: sourceLine(1, version), replace: sourceLine(1, ++version) };
    const { ms } = await client.call("edit_file", change);
    check();
    return ms;
  };
  const samples = await interleave(101, edit, bareWriter());

  // Every version must come back, though the server had no chance to tidy up.
  await client.server.kill();
  while (version-- > 0) {
    await place.cli(["undo"]);
    check();
  }
  yield versus("Edit it, with a durable backup", "Write, fsync, rename, folder fsync", samples, 3);
}
