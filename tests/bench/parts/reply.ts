import { ok } from "node:assert";
import { call, edit, write } from "../../desktop/rig/replies";
import { Place } from "../rig/place";
import { growth } from "../rig/report";
import { interleave } from "../rig/sampling";
import { size, source, sourceLine } from "../rig/source";

function withFiles(count: number) {
  const [place, paths] = [new Place(), Array.from({ length: count }, (_, index) => `src/module${index}.ts`)];
  paths.forEach((path) => place.write(path, source(300)));
  return { place, paths };
}

function reads(count: number) {
  const { place, paths } = withFiles(count);
  return async () => {
    const run = await place.apply(paths.map((path) => call("read_file", { path })).join("\n"));
    ok(run.output.split(source(300)).length === count + 1, "Not every file was read.");
    return run;
  };
}

function edits(count: number) {
  const { place, paths } = withFiles(count);
  let version = 0;
  return async () => {
    const [old, next] = [sourceLine(1, version), sourceLine(1, ++version)];
    const run = await place.apply(paths.map((path) => edit(path, old, next)).join("\n"));
    for (const path of paths) ok(place.read(path) === source(300, version), `${path} was not edited.`);
    return run;
  };
}

function writes(bytes: number) {
  const place = new Place();
  let version = 0;
  return async () => {
    const [path, content] = [`new${++version}.ts`, source(bytes, version)];
    const run = await place.apply(write(path, content));
    ok(place.read(path) === content, `${path} was not written.`);
    return run;
  };
}

export default async function* () {
  yield growth("A reply of reads", "20 → 200 calls", await interleave(5, reads(20), reads(200)));
  yield growth("A reply of edits", "20 → 200 calls", await interleave(5, edits(20), edits(200)));
  for (const bytes of [10e3, 700e3]) {
    const samples = await interleave(5, writes(bytes), writes(bytes * 10));
    yield growth("A reply with a new file", `${size(bytes)} → ${size(bytes * 10)}`, samples);
  }
}
