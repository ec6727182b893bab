import { mkdtempSync, realpathSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { atEnd } from "./ending";

const tmpfs = 0x01021994;

export const cache = realpathSync(process.env.CODEDROP_BENCH_CACHE ?? "");
export const largeTree = join(cache, "linux-source-6.1");
export const peerPackage = (name: string) => join(cache, "peers/node_modules", name);
export const peerProgram = (name: string) => peerPackage(`.bin/${name}`);

/** A folder on the cache's disk that lasts until the part ends. */
export function scratch(): string {
  if (statfsSync(cache).type === tmpfs) {
    throw new Error(
      `${cache} is in memory, where a sync costs nothing. Set CODEDROP_BENCH_CACHE to a folder on a disk.`,
    );
  }
  const folder = mkdtempSync(join(cache, "run-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
