import { ok } from "node:assert";
import { setTimeout as pause } from "node:timers/promises";
import { launchChromium } from "../../browser/chromium";
import { dialogTitle } from "../../desktop/rig/app";
import { Client } from "../../desktop/rig/client";
import { Project } from "../../desktop/rig/project";
import { edit } from "../../desktop/rig/replies";
import { until } from "../../desktop/rig/wait";
import { gate, startSite } from "../../sites";
import { Bridge } from "../rig/bridge";
import { atEnd } from "../rig/ending";
import { proportional } from "../rig/proc";
import { alone } from "../rig/report";
import { repeat } from "../rig/sampling";
import { Screen } from "../rig/screen";
import { source, sourceLine } from "../rig/source";
import { openApp, startHidden } from "../rig/stage";
import { largeSteps, moduleFiles } from "../rig/steps";

const [path, bytes, mostMilliseconds] = ["prices.ts", 10_000, 500];

/** As long as a quick model takes over a reply. */
const modelWrites = () => pause(2000);

export default async function* () {
  const app = await openApp();
  const { desktop } = app;
  const screen = new Screen(desktop.home);
  const project = await new Project(app, "shop", { [path]: source(bytes), ...moduleFiles }).add();
  const bridge = new Bridge(app.port, (await new Client(app).pair()).token);
  await app.stop();

  let version = 0;
  const nextEdit = () => `This mends the price.\n\n${edit(path, sourceLine(1, version), sourceLine(1, ++version))}`;
  const closed = () => until("the dialog to close", () => !screen.showsAddedLine());

  /** A click beneath the diff and real keys approve what is on the screen, and that must be this edit. */
  async function approve(): Promise<void> {
    // A site writes its next edit as soon as it has this one's result.
    const [edited, dialog] = [source(bytes, version), await desktop.window(dialogTitle)];
    await desktop.run("xdotool", "mousemove", "--window", dialog, "500", "500", "click", "1");
    await until("the edit", async () => {
      await desktop.press("ctrl+Return");
      await pause(100);
      return project.read(path) === edited;
    });
    await closed();
  }

  async function editIn(conversation: string): Promise<number> {
    await modelWrites();
    const text = nextEdit();
    const ms = await screen.timeToDiff(() => bridge.reply(conversation, text));
    await approve();
    return ms;
  }

  const first = await repeat(3, async () => {
    const hidden = await startHidden(app);
    await hidden.checkHidden();
    const ms = await editIn(await bridge.converse());
    await hidden.stop();
    return ms;
  });
  yield alone("Reply to diff on screen: the first after a start in the tray", first, "ms", mostMilliseconds);

  const hidden = await startHidden(app);
  const conversation = await bridge.converse();
  const later = (await repeat(6, () => editIn(conversation))).slice(1);
  yield alone("Reply to diff on screen: later ones", later, "ms", mostMilliseconds);
  await modelWrites();
  yield alone("PSS of all processes between two replies", [proportional(hidden.pid)], "MiB");

  for (const [name, text] of Object.entries(largeSteps)) {
    const samples = await repeat(3, async () => {
      let id = "";
      await modelWrites();
      const ms = await screen.timeToDiff(async () => ({ id } = await bridge.reply(conversation, text)));
      await bridge.json(`turns/${id}/cancel`, {});
      await closed();
      return ms;
    });
    yield alone(`Reply to diff on screen: ${name}`, samples, "ms");
  }
  await hidden.stop();

  const ends = Array.from({ length: 3 }, gate);
  const site = await startSite("chatgpt", [...ends.map(({ hold }) => () => ({ text: nextEdit(), hold })), "Done."]);
  atEnd(() => site.close());
  const chromium = await launchChromium([site]);
  atEnd(() => chromium.close());
  await startHidden(app);
  await (await chromium.useToken(app.port, bridge.token)).close();
  await (await chromium.openChat(site)).agentSend("Please mend the prices");
  const whole = [];
  for (const [index, end] of ends.entries()) {
    await until("the site to get a message", () => site.received.length > index);
    await modelWrites();
    whole.push(await screen.timeToDiff(end.open));
    await approve();
  }
  ok(site.received[1]?.startsWith("[Tool Result]"), "The site got no result.");
  yield alone("End of a site's stream to diff on screen, through the extension", whole, "ms", mostMilliseconds);
}
