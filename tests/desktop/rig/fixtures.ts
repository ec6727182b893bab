import { test as base } from "vitest";
import { App } from "./app";
import { Client } from "./client";
import { Desktop } from "./desktop";
import { Project, type Files } from "./project";

type Use<T> = (value: T) => Promise<void>;

export async function withDesktop(use: Use<Desktop>, options?: Parameters<Desktop["start"]>[0]): Promise<void> {
  const desktop = new Desktop();
  try {
    await use(await desktop.start(options));
  } finally {
    await desktop.stop();
  }
}

// eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern
const desktop = ({}, use: Use<Desktop>) => withDesktop(use);

async function app({ desktop }: { desktop: Desktop }, use: Use<App>): Promise<void> {
  const started = await new App(desktop).start();
  await use(started);
  await started.stop();
}

/** For tests that need a first run, or that end the app. Each has a desktop of its own. */
export const freshTest = base.extend<{ desktop: Desktop; app: App }>({ desktop, app });

let projects = 0;

/** The tests of a file share one running app with a connected client. `open` gives a chat in a new project. */
export const test = base.extend<{
  desktop: Desktop;
  app: App;
  client: Client;
  open: (files?: Files) => ReturnType<Client["chat"]>;
}>({
  desktop: [desktop, { scope: "file" }],
  app: [app, { scope: "file" }],
  client: [async ({ app }, use) => use(await new Client(app).pair()), { scope: "file" }],
  open: async ({ app, client }, use) => {
    await use(async (files) => client.chat(await new Project(app, `project-${++projects}`, files).add()));
    await client.cancelAll();
    await app.main.evaluate(`document.querySelector("dialog[open]")?.close()`);
  },
});
