// Prints how the real dialog opens and scrolls with large steps. Run it with `npx tsx tests/desktop/measure.ts`.

import { App } from "./rig/app";
import { Client } from "./rig/client";
import { Desktop } from "./rig/desktop";
import { Project } from "./rig/project";
import { edit, numbered, write } from "./rig/replies";

const source = (lines: number) =>
  numbered(lines, (n) => `export const price${n} = (count: number) => Math.round(count * ${n}.5); // 单价 ${n}`);
const modules = Array.from({ length: 200 }, (_, index) => `src/module${index}.ts`);
const steps = {
  "one line": [write("small.ts", source(1))],
  "20,000 lines": [write("big.ts", source(20_000))],
  "200 files": modules.map((path) => edit(path, source(20), source(20).replaceAll("round", "floor"))),
};

const frameTimes = `
  const [pixels] = arguments;
  const [box, times] = [document.querySelector(".lines"), []];
  return new Promise((resolve) => requestAnimationFrame(function frame() {
    box.scrollTop += pixels;
    if (times.push(performance.now()) <= 200) requestAnimationFrame(frame);
    else resolve(times.slice(1).map((time, index) => time - times[index]).sort((a, b) => a - b));
  }));`;

const desktop = new Desktop();
try {
  const app = await new App(await desktop.start()).start();
  const client = await new Client(app).pair();
  const project = await new Project(app, "large", Object.fromEntries(modules.map((path) => [path, source(30)]))).add();
  const rows = [];
  for (const [step, calls] of Object.entries(steps)) {
    const { reply } = await client.chat(project);
    const sent = performance.now();
    const turn = await reply(...calls);
    const dialog = await app.dialog("price1 ");
    const row = { step, "reply to diff": Math.round(performance.now() - sent) };
    for (const pixels of [60, 600]) {
      const times = await dialog.evaluate(frameTimes, pixels);
      row[`${pixels} px a frame: median, 95th`] = [times[100], times[190]].map(Math.round).join(", ");
    }
    rows.push(row);
    await dialog.click("Reject");
    await turn.done();
  }
  console.log("All in milliseconds.");
  console.table(rows);
} finally {
  await desktop.stop();
}
