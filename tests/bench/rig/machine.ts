import { readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, release, totalmem } from "node:os";
import { cache, peerPackage } from "./cache";
import { cliBinary } from "./place";
import { execute } from "./program";

const firstLine = async (...command: string[]) => (await execute(command)).output.split("\n")[0]?.trim();

const npmPackage = (name: string) =>
  `\`${name}\` ${JSON.parse(readFileSync(peerPackage(`${name}/package.json`), "utf8")).version}`;

/** The hardware and the versions, as a paragraph. */
export async function describeMachine(): Promise<string> {
  const system = /PRETTY_NAME="(.*)"/.exec(readFileSync("/etc/os-release", "utf8"))?.[1];
  const disk = await firstLine("findmnt", "--noheadings", "--output", "FSTYPE", "--target", cache);
  const programs = [
    await firstLine(cliBinary, "--version"),
    npmPackage("@modelcontextprotocol/server-filesystem"),
    npmPackage("@openai/codex"),
    await firstLine("rg", "--version"),
    await firstLine("git", "--version"),
    `Node ${process.versions.node}`,
  ];
  return [
    `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB, ${disk},`,
    `${system} on Linux ${parseFloat(release())}. The load average before the run was ${loadavg()[0]?.toFixed(1)}.`,
    `\n${programs.join(", ")}.`,
  ]
    .join(" ")
    .replace(" \n", "\n");
}
