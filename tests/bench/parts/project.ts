import { ok } from "node:assert";
import { setTimeout as pause } from "node:timers/promises";
import { call } from "../../desktop/rig/replies";
import { commands } from "../rig/command";
import { Place } from "../rig/place";
import { peak } from "../rig/proc";
import { growth, number } from "../rig/report";
import { interleave, type Cost, type Sampler } from "../rig/sampling";
import { source } from "../rig/source";

const usual = 2000;

function project(files: number): Place {
  const [place, content] = [new Place(), source(2000)];
  for (let n = 0; n < files; n++) {
    const path = `package${Math.floor(n / 200)}/module${Math.floor(n / 20)}/file${n}.ts`;
    place.write(path, `export function total${n}Of() {}\n${content}`);
  }
  return place;
}

const finding = (reply: string) => async (place: Place) => async () => {
  const run = await place.apply(reply);
  ok(run.output.includes("module61/file1234.ts"), `It was not found: ${run.output}`);
  return run;
};

const works: Record<string, (place: Place) => Promise<Sampler<Cost>>> = {
  "A project's first message": async (place) => async () => {
    const run = await place.cli(["prompt", "Please mend the prices"]);
    ok(run.output.includes("package0"), "The first message has no tree.");
    return run;
  },
  "Search a project": finding(call("search_files", { pattern: "total1234Of" })),
  async "A command that changes a file"(place) {
    const { pid, changing } = await commands(place);
    return async () => ({ ms: await changing(), mib: peak(pid) });
  },
};

export default async function* () {
  const [small, large] = [project(usual), project(usual * 10)];
  // A file younger than two seconds is read again each time, and a project's files are seldom that young.
  await pause(2100);
  for (const [work, prepare] of Object.entries(works)) {
    const samples = await interleave(5, await prepare(small), await prepare(large));
    yield growth(work, `${number(usual)} → ${number(usual * 10)} files`, samples);
  }
}
