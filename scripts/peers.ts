import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { run } from "./programs.ts";

/** Runs `install` unless it has already succeeded for the present contents of `list`. */
async function installIfChanged(list: string, folder: string, install: () => Promise<void>): Promise<void> {
  const stamp = `${folder}/.codedrop-lock`;
  const hash = createHash("sha256").update(readFileSync(list)).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  await install();
  writeFileSync(stamp, hash);
}

/** Installs a package that is not one of the workspaces, because the app needs none of it. */
export const installPackage = (folder: string): Promise<void> =>
  installIfChanged(`${folder}/package-lock.json`, `${folder}/node_modules`, () =>
    run("npm", "ci", "--prefix", folder, "--include=dev", "--no-audit", "--no-fund"),
  );

/** Installs the real MCP servers and clients, language servers, test runners and formatters that the tests talk to. */
export async function installPeers(): Promise<void> {
  await installPackage("tests/peers");
  const list = "tests/peers/requirements.txt";
  const environment = "tests/peers/.venv";
  const windows = process.platform === "win32";
  await installIfChanged(list, environment, async () => {
    await run(windows ? "python" : "python3", "-m", "venv", environment);
    await run(`${environment}/${windows ? "Scripts" : "bin"}/python`, "-m", "pip", "install", "--quiet", "-r", list);
  });
}
