import { spawn } from "node:child_process";
import { once } from "node:events";
import { watch } from "chokidar";
import { build, buildExtension, buildRust, buildWindows } from "./build.ts";
import { Failure, refuseArguments } from "./programs.ts";
import { hasDisplay } from "./start.ts";

const sources = ["extension", "ui", "src-tauri", "icons", "Cargo.toml", "tauri.conf.json"];
const outputs = /(^|[\\/])(node_modules|dist|\.wxt|\.output)([\\/]|$)|\.timestamp-/;
const SETTLE_MS = 300;

/** Starts the app, and gives the function that ends it. */
function launch(app: string): () => Promise<void> {
  const child = spawn(app, { stdio: "inherit" });
  const exited = once(child, "exit");
  return async () => {
    child.kill();
    await exited;
  };
}

/** Rebuilds what a change touches, and restarts the app if it was part of that. */
export async function dev(args: string[]): Promise<void> {
  refuseArguments(args);
  if (!hasDisplay) throw new Failure("There is no display, so the app cannot open. Use `npm run start:server`.");
  let stop = launch((await build([])).app);
  const changed = new Set<string>();

  async function rebuild(): Promise<void> {
    const parts = new Set(changed);
    changed.clear();
    if (parts.delete("extension")) {
      await buildExtension();
      console.error("The extension is rebuilt. Reload it in chrome://extensions.");
    }
    if (parts.size === 0) return;
    if (parts.has("ui")) await buildWindows();
    // Windows cannot replace a program while it runs.
    await stop();
    stop = launch((await buildRust()).app);
  }

  let queue = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  watch(sources, { ignored: outputs, ignoreInitial: true }).on("all", (_, path) => {
    changed.add(path.split(/[\\/]/)[0] ?? path);
    clearTimeout(timer);
    timer = setTimeout(() => {
      queue = queue.then(rebuild).catch((error: Error) => console.error(error.message));
    }, SETTLE_MS);
  });
  console.error("\nWatching for changes. Press Ctrl+C to stop.");
  await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  await stop();
  process.exit();
}
