import { ok } from "node:assert";
import { call, edit, write } from "../../desktop/rig/replies";
import { call as blockCall } from "../../sites/model";
import { Place } from "../rig/place";
import { growth } from "../rig/report";
import { interleave, type Cost, type Sampler } from "../rig/sampling";
import { size, source, sourceLine } from "../rig/source";

const path = "prices.ts";

const works: Record<string, (place: Place, bytes: number) => Promise<Sampler<Cost>>> = {
  async "Read a file's last line"(place, bytes) {
    const last = bytes / 100;
    return async () => {
      const run = await place.apply(call("read_file", { path, start_line: last }));
      ok(run.output.includes(sourceLine(last)), `The last line is missing: ${run.output}`);
      return run;
    };
  },

  async "Edit one line of a file"(place, bytes) {
    let version = 0;
    return async () => {
      const run = await place.apply(edit(path, sourceLine(1, version), sourceLine(1, ++version)));
      ok(place.read(path) === source(bytes, version), "The file was not edited.");
      return run;
    };
  },

  async "Edit one line in 200, with a section for each"(place, bytes) {
    const lines = Array.from({ length: Math.ceil(bytes / 100 / 200) }, (_, index) => index * 200 + 1);
    let version = 0;
    return async () => {
      const [old, next] = [version, ++version];
      const section = (n: number) =>
        `<<<<<<< SEARCH\n${sourceLine(n, old)}\n=======\n${sourceLine(n, next)}\n>>>>>>> REPLACE\n`;
      const run = await place.apply(blockCall("edit_file", { path }, lines.map(section).join("")));
      ok(place.read(path) === source(bytes, version, 200), "The file was not edited.");
      return run;
    };
  },

  async "Diff a file with every tenth line changed"(place, bytes) {
    await place.apply(write(path, source(bytes, 1, 10)));
    return async () => {
      const run = await place.cli(["undo", "--dry-run", "--output-format", "json"]);
      ok(run.output.includes(sourceLine(bytes / 100 - 9, 1)), `The diff lacks its end: ${run.output.slice(-500)}`);
      return run;
    };
  },
};

export default async function* () {
  for (const [work, prepare] of Object.entries(works)) {
    const sampler = (bytes: number) => prepare(new Place().write(path, source(bytes)), bytes);
    for (const bytes of [10e3, 200e3]) {
      const samples = await interleave(5, await sampler(bytes), await sampler(bytes * 10));
      yield growth(work, `${size(bytes)} → ${size(bytes * 10)}`, samples);
    }
  }
}
