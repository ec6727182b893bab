import { expect, test } from "vitest";
import { gate } from "../sites";
import { setNumber } from "./chromium";
import { passOffAs, type Release } from "./other-app";
import { append, scene, stage } from "./scene";

const model = [append("one"), "Done."];

async function withApp(release: Release, extensionVersion?: string) {
  const staged = await stage("deepseek", model, { extensionVersion });
  const { site, bridge, chromium } = staged;
  const popup = await chromium.useToken(await passOffAs(release, bridge.port), bridge.token);
  return { ...staged, popup, chat: await chromium.openChat(site) };
}

test("the extension and the app of one release have the same version", async () => {
  const { bridge, chromium } = await stage("deepseek", model);
  const popup = await chromium.useToken(bridge.port, bridge.token);
  expect(await popup.locator("[data-behind]").count()).toBe(0);
  expect(bridge.check("extension")).toMatchObject({ state: "ok", finding: { fit: "same" } });
});

test("a newer extension works with this app, and both say to update the app", async () => {
  const { bridge, chromium, chat } = await scene("deepseek", model, { extensionVersion: "90.1.0" });
  await chat.agentSend("Add a line");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\n");
  const popup = await chromium.openPopup();
  await popup.getByText(/this extension 90\.1\.0.*the app is behind/s).waitFor();
  expect(bridge.check("extension")).toMatchObject({ state: "note", remedy: "Update the CodeDrop app." });
});

test("an extension that is too old is refused, and the popup, the chat and the doctor say to update it", async () => {
  const { site, bridge, chromium } = await stage("deepseek", model, { extensionVersion: "0.0.9" });
  const popup = await chromium.setUp(bridge.port);
  await popup.getByRole("button", { name: "Connect", exact: true }).click();
  await bridge.answer("y");
  await popup.getByRole("heading", { name: "Update the extension" }).waitFor();
  await popup.getByText(/this extension 0\.0\.9.*chrome:\/\/extensions/s).waitFor();
  const chat = await chromium.openChat(site);
  await chat.dock.getByRole("status").getByText("Update the extension").waitFor();
  expect(bridge.check("extension")).toMatchObject({ state: "failed", finding: { version: "0.0.9" } });
});

test("a newer app's unknown fields and values are passed over or shown as they are", async () => {
  const unknown: Record<string, string> = { mode: "supervised", status: "deferred", undo: "expired" };
  const answer = (key: string, value: unknown) =>
    unknown[key] ?? (value?.constructor === Object ? { ...value, novelty: [1] } : value);
  const { bridge, popup, chat } = await withApp({ version: "90.0.0", answer });
  await popup.getByText(/The app is version 90\.0\.0.*the extension is behind/s).waitFor();
  await popup.getByText("supervised").waitFor();
  await chat.agentSend("Add a line");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\n");
  await chat.dock.getByText("supervised").waitFor();
  await chat.cards.getByText("deferred").waitFor();
  expect(await chat.cards.innerText()).not.toContain("undone");
});

test("an older app that lacks a value or a route is named, and the chat goes on once it is updated", async () => {
  const release: Release = { version: "0.1.0", request: (text) => text.replace(`"stream"`, `"unheard-of"`) };
  const { bridge, chat } = await withApp(release, "0.2.0");
  await chat.agentSend("Add a line");
  await chat.dock.getByRole("status").getByText("Update the app").waitFor();
  expect(await bridge.read("log.txt")).toBe("");

  release.request = (text) => text.replace(/\/reminder$/, "/unheard-of");
  await chat.waitForStatus("finished");
  expect(await bridge.read("log.txt")).toBe("one\n");
  await chat.press("Remind the model");
  await chat.dock.getByRole("alert").getByText("Update the app").waitFor();
});

test("an app that is too old gets no work, and the popup and the chat say to update it", async () => {
  const { site, bridge, chromium } = await stage("deepseek", model);
  const popup = await chromium.useToken(bridge.port, bridge.token);
  await setNumber(popup, "Bridge port", await passOffAs({ version: "0.0.9" }, bridge.port));
  await popup.getByRole("heading", { name: "Update the app" }).waitFor();
  await popup.getByText("The app is version 0.0.9").waitFor();
  const chat = await chromium.openChat(site);
  await chat.waitForStatus("app_outdated");
  await chat.agentSend("Add a line");
  await chat.dock.getByRole("alert").getByText("Update the app").waitFor();
  expect([await chat.draft(), site.received]).toEqual(["Add a line", []]);
});

test("with an app that has no queue, paths, tasks or language, the main job works and a request waits", async () => {
  const { hold, open } = gate();
  const { site, bridge, chromium } = await stage("deepseek", [{ text: append("one"), hold }, "Done."]);
  const release: Release = {
    version: "0.1.0",
    request: (text) => text.replace(/\/(queue.*|paths|unknown-mentions|address)$/, "/unheard-of"),
    omits: ["queued", "tasks", "task"],
  };
  await chromium.useToken(await passOffAs(release, bridge.port), bridge.token);
  const chat = await chromium.openChat(site);
  await chat.waitForStatus("idle");
  await chat.agentSend("Add a line to @log.txt");
  await chat.page.getByText("one", { exact: true }).waitFor();
  await chat.agentSend("Hurry");
  await chat.dock.getByRole("alert").getByText("Wait for the reply to finish").waitFor();
  expect(await chat.draft()).toBe("Hurry");
  await chat.composer.fill("");
  open();
  await chat.waitForStatus("finished");
  expect([await bridge.read("log.txt"), await chat.page.locator("codedrop-task").count()]).toEqual(["one\n", 0]);
});
