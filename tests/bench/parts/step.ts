import { setTimeout as pause } from "node:timers/promises";
import { Client } from "../../desktop/rig/client";
import { Project } from "../../desktop/rig/project";
import { call } from "../../desktop/rig/replies";
import { until } from "../../desktop/rig/wait";
import { Bridge } from "../rig/bridge";
import { alone } from "../rig/report";
import { repeat } from "../rig/sampling";
import { Screen } from "../rig/screen";
import { source, sourceLine } from "../rig/source";
import { openApp, startHidden } from "../rig/stage";

const MAX_MILLISECONDS = 1000;
const paths = Array.from({ length: 200 }, (_, index) => `packages/part${index % 20}/src/module${index}.ts`);

/** Three hunks in each file. */
const step = paths
  .map((path) => [10, 50, 90].map((line) => ({ path, search: sourceLine(line), replace: sourceLine(line, 1) })))
  .map((edits) => call("multi_write_file", { edits }))
  .join("\n");

export default async function* () {
  const app = await openApp();
  const screen = new Screen(app.desktop.home);
  await new Project(app, "shop", Object.fromEntries(paths.map((path) => [path, source(10_000)]))).add();
  const bridge = new Bridge(app.port, (await new Client(app).pair()).token);
  await app.stop();

  await startHidden(app);
  const conversation = await bridge.converse();
  const samples = await repeat(5, async () => {
    let id = "";
    // No model writes such a reply faster.
    await pause(2000);
    const ms = await screen.timeToDiff(async () => ({ id } = await bridge.reply(conversation, step)));
    await bridge.json(`turns/${id}/cancel`, {});
    await until("the dialog to close", () => !screen.showsAddedLine());
    return ms;
  });
  yield alone("Reply to diff on screen: a step of 200 files and 600 hunks", samples, "ms", MAX_MILLISECONDS);
}
