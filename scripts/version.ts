import { readFileSync } from "node:fs";
import { Failure, output } from "./programs.ts";

const manifests = ["package.json", "extension/package.json", "editors/vscode/package.json"];

interface Versioned {
  name: string;
  version: string;
}

/** The version that the crates and the npm packages share. */
export function version(): string {
  const metadata = output("cargo", ["metadata", "--format-version=1", "--no-deps"]);
  const crates = (JSON.parse(metadata) as { packages: Versioned[] }).packages;
  const parts = [
    ...manifests.map((name) => ({ name, version: (JSON.parse(readFileSync(name, "utf8")) as Versioned).version })),
    ...crates.map(({ name, version }) => ({ name: `the crate ${name}`, version })),
  ];
  const [shared, ...others] = new Set(parts.map((part) => part.version));
  if (!shared || others.length > 0) {
    const lines = parts.map((part) => `  ${part.version}  ${part.name}`);
    throw new Failure(`The parts have different versions. Give them all the same:\n${lines.join("\n")}`);
  }
  if (!/^\d+\.\d+\.\d+$/.test(shared))
    throw new Failure(`Chrome cannot take the version ${shared}. Use three numbers.`);
  return shared;
}

/** Fails unless all parts have one version, which a release's tag, if that is the argument, must name too. */
export function checkVersion(args: string[]): void {
  const shared = version();
  const tag = args.join(" ");
  if (tag && tag !== `v${shared}`) {
    throw new Failure(`The tag is ${tag}, and the parts have version ${shared}. Tag it v${shared}, or change them.`);
  }
  console.error(`Every part has version ${shared}.`);
}
