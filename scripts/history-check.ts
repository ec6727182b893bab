// The long run of the history's model-based test: on this system's usual volume, then on one that ignores letter case.

import { existsSync, mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { provide } from "./prerequisites.ts";
import { find, output, refuseArguments, run } from "./programs.ts";

const imageBytes = 64 << 20;

const needs = Object.entries({
  cc: "build-essential",
  losetup: "mount",
  "mkfs.exfat": "exfatprogs",
  "mount.exfat-fuse": "exfat-fuse",
}).map(([name, debian]) => ({ name, debian, present: () => find(name) !== null || existsSync(`/sbin/${name}`) }));

const asRoot = (program: string, ...args: string[]): [string, ...string[]] =>
  process.getuid?.() === 0 ? [program, ...args] : ["sudo", program, ...args];

function test(...filters: string[]): Promise<void> {
  return run("cargo", "test", "--package", "codedrop-history", "--test", "history", "--", "--nocapture", ...filters);
}

/** Mounts a new exFAT image for as long as `work` takes. FUSE reads it only through a block device. */
async function withExfat(work: (volume: string) => Promise<void>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "codedrop-exfat-"));
  const volume = join(folder, "volume");
  // In memory, since the test syncs many thousand times.
  const imageFolder = mkdtempSync("/dev/shm/codedrop-exfat-");
  const image = join(imageFolder, "image");
  mkdirSync(volume);
  writeFileSync(image, "");
  truncateSync(image, imageBytes);
  try {
    await run(...asRoot("mkfs.exfat", image));
    const [program, ...args] = asRoot("losetup", "--find", "--show", image);
    const device = output(program, args).trim();
    try {
      const owner = `uid=${process.getuid?.()},gid=${process.getgid?.()}`;
      await run(...asRoot("mount.exfat-fuse", "-o", owner, device, volume));
      await work(volume).finally(() => run(...asRoot("umount", volume)));
    } finally {
      await run(...asRoot("losetup", "--detach", device));
    }
  } finally {
    for (const each of [imageFolder, folder]) rmSync(each, { recursive: true });
  }
}

export async function checkHistory(args: string[]): Promise<void> {
  refuseArguments(args);
  await provide(needs);
  process.env.CODEDROP_TEST_STEPS ??= "100000";
  await test("model::", "case::");
  // The usual volume of macOS ignores case already.
  if (process.platform !== "linux") return;
  await withExfat(async (volume) => {
    process.env.CODEDROP_TEST_VOLUME = volume;
    await test("model::", "case::");
  });
}
