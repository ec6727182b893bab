// Runs the parts that its arguments name, and prints their figures as Markdown. `scripts/bench.ts` prepares for it.

import { mkdirSync, writeFileSync } from "node:fs";
import { inspect } from "node:util";
import { parts } from "./parts";
import { cleanUp } from "./rig/ending";
import { describeMachine } from "./rig/machine";
import { markdown, type Row } from "./rig/report";

type Part = { default: () => AsyncGenerator<Row> };

const wanted = process.argv.slice(2);
const [machine, began] = [await describeMachine(), new Date()];
const rows: Row[] = [];
const failures: string[] = [];

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void cleanUp().then(() => process.exit(130)));

for (const name of parts.filter((part) => wanted.length === 0 || wanted.includes(part))) {
  const start = performance.now();
  console.error(`\n${name}`);
  try {
    // Loaded late, since starting a program costs more from a larger process.
    for await (const row of ((await import(`./parts/${name}.ts`)) as Part).default()) {
      rows.push(row);
      console.error(`  ${row.cells.join(" | ")}${row.met === false ? " | MISSED" : ""}`);
    }
  } catch (error) {
    failures.push(name);
    console.error(`  Failed: ${inspect(error, { maxStringLength: 500 })}`);
  }
  await cleanUp();
  console.error(`  (${((performance.now() - start) / 1000).toFixed(0)} s)`);
}

const report = `${machine}\n\n${markdown(rows)}\n`;
const saved = `test-results/bench/${began.toISOString().replaceAll(":", "-")}`;
mkdirSync("test-results/bench", { recursive: true });
writeFileSync(`${saved}.json`, JSON.stringify({ machine, failures, rows }));
writeFileSync(`${saved}.md`, report);
console.log(`\n${report}`);

const missed = rows.filter((row) => row.met === false).length;
console.error(`The samples are in ${saved}.json. Targets missed: ${missed}.`);
if (failures.length > 0) console.error(`These parts failed, and their figures are missing: ${failures.join(", ")}.`);
process.exitCode = missed + failures.length > 0 ? 1 : 0;
