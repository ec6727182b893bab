import { build } from "./build.ts";
import { run } from "./programs.ts";

export const hasDisplay = process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

export async function start(args: string[]): Promise<void> {
  const { app, cli } = await build(args);
  if (hasDisplay) return run(app);
  console.error(
    "\nThere is no display, so the app cannot open. Serving the sample project from this terminal instead.",
  );
  return run(cli, "serve", "--sample");
}

/** Runs the bridge without a desktop. Its arguments go to `codedrop serve`. */
export async function serve(args: string[]): Promise<void> {
  const { cli } = await build([]);
  // npm moves to the package's folder, but a path among the arguments is meant from where it was typed.
  process.chdir(process.env.INIT_CWD ?? ".");
  await run(cli, "serve", ...args);
}
