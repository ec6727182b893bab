import { strictEqual } from "node:assert";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { atEnd } from "./ending";
import type { Place } from "./place";
import { execute } from "./program";

/** Stores what the app's Settings page would. The command line has no way to. */
export async function raiseSizeLimit(place: Place): Promise<void> {
  const store = `
import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
    db.execute("INSERT OR REPLACE INTO settings VALUES ('preferences', ?)", [sys.argv[2]])`;
  await place.cli(["history"]);
  const preferences = JSON.stringify({ quotas: { project_bytes: 4e9 } });
  await execute(["python3", "-c", store, join(place.data, "codedrop.db"), preferences]);
}

/**
 * Runs one command line over MCP, which changes a file or nothing. The line is the same either way, so a change that
 * can be undone shows that the other runs had their snapshots too.
 */
export async function commands(place: Place) {
  const script = join(place.home, "step.sh");
  const path = `bench-${process.pid}.txt`;
  place.write(path, "0\n");
  atEnd(() => rmSync(join(place.root, path)));
  const client = await place.mcp("--permission-mode", "bypass");
  let runs = 0;

  async function run(body: string): Promise<number> {
    writeFileSync(script, `${body}\necho "run ${++runs}"\n`);
    const { ms, text } = await client.call("run_command", { command: `sh '${script}'` });
    strictEqual(/run (\d+)/.exec(text)?.[1], String(runs), text);
    return ms;
  }

  async function changing(): Promise<number> {
    const content = `version ${runs}`;
    const ms = await run(`echo ${content} > ${path}`);
    strictEqual(place.read(path), `${content}\n`);
    await place.cli(["undo"]);
    strictEqual(place.read(path), "0\n", "The command's change was not undone.");
    // The snapshot catches up with the undo here, so that the next sample does not pay for it.
    await run("");
    return ms;
  }

  return { pid: client.server.pid, path, idle: () => run(""), changing };
}
