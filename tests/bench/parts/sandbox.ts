import { ok } from "node:assert";
import { largeTree } from "../rig/cache";
import { raiseSizeLimit } from "../rig/command";
import { Place } from "../rig/place";
import { execute } from "../rig/program";
import { alone } from "../rig/report";
import { interleave } from "../rig/sampling";

/** A repository of 1,000 sources, with a secret and as many files of installed packages. */
async function ordinaryProject(): Promise<Place> {
  const place = new Place().write(".gitignore", "node_modules/\n.env\n").write(".env", "KEY=value\n");
  for (let number = 0; number < 1000; number++) {
    place.write(`src/part-${number % 50}/file-${number}.js`, `export default ${number};\n`);
    place.write(`node_modules/package-${number % 100}/file-${number}.js`, `export default ${number};\n`);
  }
  await execute(["git", "init", "--quiet"], place.setting);
  return place;
}

/** Runs one command in auto mode and in bypass mode by turns. Only in the sandbox is its parent the first process. */
async function* added(where: string, place: Place, count: number, max: number) {
  const sampler = async (mode: string) => {
    const client = await place.mcp("--permission-mode", mode);
    return async () => {
      const { ms, text } = await client.call("run_command", { command: 'echo "parent $PPID."' });
      ok(/parent \d+\./.test(text) && text.includes("parent 1.") === (mode === "auto"), text);
      return ms;
    };
  };
  const [inside, outside] = await interleave(count, await sampler("auto"), await sampler("bypass"));
  const differences = inside.map((ms, round) => ms - (outside[round] ?? NaN));
  yield alone(`A command ${where}, with no sandbox`, outside, "ms");
  yield alone("What the sandbox adds to that", differences, "ms", max);
}

export default async function* () {
  yield* added("in a project of 1,000 files", await ordinaryProject(), 31, 30);
  const large = new Place(largeTree);
  await raiseSizeLimit(large);
  yield* added("in the large tree", large, 11, 300);
}
