import type { ChangeSummary, FileVersion, Version } from "../../generated/engine";

export interface Stored extends Version {
  change: ChangeSummary;
  side: "before" | "after";
}

/** Gives each distinct content that the file has had, newest first. One that a change wrote is named after that change. */
export function distinctVersions(history: FileVersion[]): Stored[] {
  const all = [...history]
    .sort((a, b) => b.change.id - a.change.id)
    .flatMap((entry) =>
      (["after", "before"] as const).flatMap((side) =>
        entry[side] ? { ...entry[side], change: entry.change, side } : [],
      ),
    );
  const named = new Map<string, Stored>();
  for (const version of all) {
    const known = named.get(version.hash);
    if (!known || (known.side === "before" && version.side === "after")) named.set(version.hash, version);
  }
  return all.filter((version) => named.get(version.hash) === version);
}
