import { ok } from "node:assert";
import { Client } from "../../desktop/rig/client";
import { Project } from "../../desktop/rig/project";
import { alone } from "../rig/report";
import { openApp } from "../rig/stage";
import { largeSteps, moduleFiles } from "../rig/steps";

const frames = 61;
const scroll = `
  const [pixels, frames] = arguments;
  const [box, times] = [document.querySelector(".lines"), []];
  box.scrollTop = 0;
  return new Promise((resolve) => requestAnimationFrame(function frame() {
    box.scrollTop += pixels;
    if (times.push(performance.now()) <= frames) requestAnimationFrame(frame);
    else resolve({ reached: box.scrollTop, gaps: times.slice(1).map((time, index) => time - times[index]) });
  }));`;

export default async function* () {
  const app = await openApp();
  const client = await new Client(app).pair();
  const project = await new Project(app, "shop", moduleFiles).add();
  for (const [name, text] of Object.entries(largeSteps)) {
    const turn = await (await client.chat(project)).reply(text);
    const dialog = await app.dialog("price1 ");
    for (const pixels of [60, 400]) {
      const { reached, gaps } = await dialog.evaluate(scroll, pixels, frames);
      ok(reached > pixels * frames * 0.9, `The diff scrolled only ${reached} pixels.`);
      yield alone(`A frame, scrolling ${name} by ${pixels} pixels`, gaps, "ms");
    }
    await dialog.click("Reject");
    await turn.done();
  }
}
