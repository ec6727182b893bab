// The entry of the npm scripts. It is JavaScript because it runs before the packages that load TypeScript exist.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`CodeDrop needs Node 20.19 or later, and this is ${process.version}. See https://nodejs.org.`);
  process.exit(1);
}

const stamp = "node_modules/.codedrop-lock";
const lockHash = () => createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");

if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== lockHash()) {
  const install = `npm ${existsSync("node_modules") ? "install" : "ci"} --include=dev --no-audit --no-fund`;
  console.error(`\n$ ${install}`);
  if (spawnSync(install, { shell: true, stdio: ["ignore", 2, 2] }).status !== 0) {
    console.error("The npm packages could not be installed. Mend the error above and run this again.");
    process.exit(1);
  }
  writeFileSync(stamp, lockHash());
}

const { register } = await import("tsx/esm/api");
register();
await import("./tasks.ts");
