// The third-party code that a package holds.

import { dirname } from "node:path";
import { output } from "./programs.ts";

export interface Library {
  kind: "crate" | "npm package";
  name: string;
  version: string;
  /** An SPDX expression, or empty if the library declares none. */
  licence: string;
  authors: string[];
  source: string | undefined;
  folder: string;
}

interface CargoMetadata {
  packages: {
    id: string;
    name: string;
    version: string;
    license: string | null;
    authors: string[];
    repository: string | null;
    manifest_path: string;
  }[];
  workspace_members: string[];
  resolve: { nodes: { id: string; deps: { pkg: string; dep_kinds: { kind: string | null }[] }[] }[] };
}

interface NpmPackage {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
  repository?: string | { url: string };
  realpath: string;
}

export const releasedTargets = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/** Build tools that leave a small runtime of their own in what they build. */
const toolsWithRuntime = ["svelte", "vite", "rolldown", "wxt", "@wxt-dev/browser", "@webext-core/match-patterns"];

/** Whatever the programs reach without a test or build dependency. Cargo needs no network once it has their sources. */
function crates(targets: string[]): Library[] {
  const filters = targets.map((target) => `--filter-platform=${target}`);
  const metadata = JSON.parse(
    output("cargo", ["metadata", "--format-version=1", "--locked", ...filters]),
  ) as CargoMetadata;
  const needs = new Map(metadata.resolve.nodes.map(({ id, deps }) => [id, deps]));
  const reached = new Set(metadata.workspace_members);
  for (const id of reached) {
    for (const { pkg, dep_kinds } of needs.get(id) ?? []) if (dep_kinds.some(({ kind }) => !kind)) reached.add(pkg);
  }
  return metadata.packages
    .filter(({ id }) => reached.has(id) && !metadata.workspace_members.includes(id))
    .map((crate) => ({
      kind: "crate",
      name: crate.name,
      version: crate.version,
      // A slash is Cargo's old way to write OR.
      licence: crate.license?.replace(/\s*\/\s*/g, " OR ") ?? "",
      authors: crate.authors,
      source: crate.repository ?? undefined,
      folder: dirname(crate.manifest_path),
    }));
}

/** What the given workspaces depend on at run time. */
export function npmPackages(workspaces: string[]): Library[] {
  const selectors = [
    ...workspaces.map((workspace) => `#@codedrop/${workspace} .prod`),
    ...toolsWithRuntime.map((name) => `[name="${name}"]`),
  ];
  const copies = JSON.parse(output("npm", ["query", selectors.join(", ")])) as NpmPackage[];
  const distinct = new Map(copies.map((found) => [`${found.name}@${found.version}`, found]));
  return [...distinct.values()].map((found) => ({
    kind: "npm package",
    name: found.name,
    version: found.version,
    licence: typeof found.license === "string" ? found.license : "",
    authors: found.author ? [typeof found.author === "string" ? found.author : found.author.name] : [],
    source: typeof found.repository === "string" ? found.repository : found.repository?.url,
    folder: found.realpath,
  }));
}

export const libraries = (targets: string[]): Library[] => [...crates(targets), ...npmPackages(["ui", "extension"])];
