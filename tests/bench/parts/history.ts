import { ok, strictEqual } from "node:assert";
import { call, edit } from "../../desktop/rig/replies";
import { acceptEdits, Place } from "../rig/place";
import { peak } from "../rig/proc";
import { execute } from "../rig/program";
import { growth, number } from "../rig/report";
import { interleave, type Cost, type Sampler } from "../rig/sampling";
import { source, sourceLine } from "../rig/source";
import { openApp } from "../rig/stage";

const [usual, callsPerReply, repliesPerChat, files, bytes] = [10_000, 10, 50, 50, 1000];

/** None of this work is about the old calls, so it should hardly grow with them. */
const mostGrowth = 2;

const pathOf = (n: number) => `src/module${n % files}.ts`;

/** A project with `calls` calls behind it, all sent to the bridge. One in ten is an edit, and a change of its own. */
async function filled(calls: number): Promise<Place> {
  const place = new Place();
  for (let n = 0; n < files; n++) place.write(pathOf(n), source(bytes));
  await place.cli(["projects", "add"]);
  const { server, bridge } = await place.serve();
  let conversation = "";
  for (let n = 0; n < calls / callsPerReply; n++) {
    if (n % repliesPerChat === 0) conversation = await bridge.converse();
    const reads = Array.from({ length: callsPerReply - 1 }, (_, at) => call("read_file", { path: pathOf(n + at) }));
    const change = edit(pathOf(n), sourceLine(1, Math.max(0, n + 1 - files)), sourceLine(1, n + 1));
    const turn = await bridge.reach("done", await bridge.reply(conversation, [...reads, change].join("\n")));
    strictEqual(turn.results.filter(({ status }) => status === "ok").length, callsPerReply, turn.message ?? "");
  }
  server.child.kill();
  await server.ended;
  return place;
}

/** Edits a file that the history does not know yet, each time to new contents. */
async function editor(place: Place, path: string) {
  const client = await place.write(path, source(bytes)).mcp(...acceptEdits);
  let [version, edits] = [0, 0];
  const check = () => ok(place.read(path) === source(bytes, version), `${path} is not at version ${version}.`);
  return {
    async edit(): Promise<Cost> {
      const change = { path, search: sourceLine(1, version), replace: sourceLine(1, (version = ++edits)) };
      const { ms } = await client.call("edit_file", change);
      check();
      return { ms, mib: peak(client.server.pid) };
    },
    async undo(): Promise<Cost> {
      const run = await place.cli(["undo"]);
      version = 0;
      check();
      return run;
    },
  };
}

const works: Record<string, (place: Place) => Promise<Sampler<Cost>>> = {
  "Start to first answer": async (place) => async () => {
    const start = performance.now();
    const { server } = await place.mcp();
    const cost = { ms: performance.now() - start, mib: peak(server.pid) };
    server.child.stdin.end();
    await server.ended;
    return cost;
  },
  async "Read a file"(place) {
    const client = await place.mcp();
    return async () => {
      const { ms, text } = await client.call("read_file", { path: pathOf(0) });
      ok(text.includes(place.read(pathOf(0)).trimEnd()), `The read gave something else: ${text}`);
      return { ms, mib: peak(client.server.pid) };
    };
  },
  "Edit a file": async (place) => (await editor(place, "edited.ts")).edit,
  "`codedrop history`": async (place) => async () => {
    const run = await place.cli(["history"]);
    ok(run.output.includes("edited.ts"), `The latest change is not listed: ${run.output}`);
    return run;
  },
  async "`codedrop undo`"(place) {
    const { edit, undo } = await editor(place, "undone.ts");
    return () => edit().then(undo);
  },
};

/** Presses a tab, and gives the time until the frame after the one that has `selector` in it. */
const openTab = `
  const [name, selector] = arguments;
  const start = performance.now();
  [...document.querySelectorAll("main nav button")].find((tab) => tab.innerText === name).click();
  return new Promise((resolve) => requestAnimationFrame(function frame() {
    requestAnimationFrame(document.querySelector(selector) ? () => resolve(performance.now() - start) : frame);
  }));`;

/** Searches Activity for a word that no task has, which must look at them all, and gives the time until it says so. */
const search = `
  const field = document.querySelector("main input[type=text]");
  const start = performance.now();
  field.value = "nowhere";
  field.dispatchEvent(new Event("input", { bubbles: true }));
  return new Promise((resolve) => requestAnimationFrame(function frame() {
    requestAnimationFrame(document.querySelector("main .task") ? frame : () => resolve(performance.now() - start));
  }));`;

const pages = { Activity: "main article", History: "main .lines .cell" };

export default async function* () {
  const [small, large] = [await filled(usual), await filled(usual * 10)];
  await execute(["sync", "--file-system", large.data]);
  const sizes = `${number(usual)} → ${number(usual * 10)} calls`;
  for (const [work, prepare] of Object.entries(works)) {
    const samples = await interleave(21, await prepare(small), await prepare(large));
    yield growth(work, sizes, samples, mostGrowth);
  }

  const [one, other] = [await openApp({ CODEDROP_HOME: small.data }), await openApp({ CODEDROP_HOME: large.data })];
  for (const [name, selector] of Object.entries(pages)) {
    const opening =
      ({ main, pid }: typeof one) =>
      async () => {
        await main.click("Permissions");
        strictEqual(await main.evaluate("return document.querySelector(arguments[0])", selector), null);
        return { ms: await main.evaluate(openTab, name, selector), mib: peak(pid) };
      };
    yield growth(`Open ${name} in the window`, sizes, await interleave(7, opening(one), opening(other)), mostGrowth);
  }

  const searching =
    ({ main, pid }: typeof one) =>
    async () => {
      await main.click("Activity");
      await main.fill("Search requests", "module");
      await main.sees("messages");
      return { ms: await main.evaluate(search), mib: peak(pid) };
    };
  yield growth("Search Activity", sizes, await interleave(7, searching(one), searching(other)), mostGrowth);
}
