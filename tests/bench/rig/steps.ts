import { edit, write } from "../../desktop/rig/replies";
import { source, sourceLine } from "./source";

const modules = Array.from({ length: 200 }, (_, index) => `src/module${index}.ts`);

/** The files that `largeSteps` need. */
export const moduleFiles = Object.fromEntries(modules.map((path) => [path, source(3000)]));

export const largeSteps = {
  "20,000 new lines": write("big.ts", source(2e6)),
  "200 edited files": modules.map((path) => edit(path, sourceLine(1), sourceLine(1, 1))).join("\n"),
};
