/** Installs other people's chat pages for the tests. They are large, so they are kept in a cache outside the checkout. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { Failure, find, output, run } from "../../scripts/programs.ts";

const PACKAGES = {
  chainlit: "chainlit==2.12.0",
  "llama.cpp": "llama.cpp=9222=cpu*",
  "open-webui": "open-webui==0.12.4",
};

export type PageName = keyof typeof PACKAGES;

export const PAGE_NAMES = Object.keys(PACKAGES) as PageName[];

/** The one that `npm test` runs. */
export const LIGHTEST_PAGE: PageName = "chainlit";

/** Open WebUI needs these only to run models of its own, and they bring in gigabytes of PyTorch. */
const MODEL_RUNNERS = /^(accelerate|einops|faster-whisper|rapidocr|sentence-transformers|opencv-python-headless)\b/;

export function folderOf(name: PageName): string {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  return join(cache, "codedrop-tests", name);
}

const stampOf = (name: PageName): string => join(folderOf(name), ".installed");

export function isInstalled(name: PageName): boolean {
  return existsSync(stampOf(name)) && readFileSync(stampOf(name), "utf8") === PACKAGES[name];
}

export async function installPage(name: PageName): Promise<void> {
  if (isInstalled(name)) return;
  const folder = folderOf(name);
  rmSync(folder, { recursive: true, force: true });
  if (name === "llama.cpp") await installFromCondaForge(folder, PACKAGES[name]);
  else await installFromPyPI(folder, name);
  writeFileSync(stampOf(name), PACKAGES[name]);
}

async function installFromCondaForge(folder: string, spec: string): Promise<void> {
  const tool = ["micromamba", "mamba", "conda"].find((program) => find(program));
  if (!tool) throw new Failure(`${spec} comes from conda-forge. Install micromamba, mamba or conda, then try again.`);
  await run(tool, "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", spec);
}

async function installFromPyPI(folder: string, name: PageName): Promise<void> {
  const python = join(folder, "bin", "python");
  const install = (...args: string[]) => run(python, "-m", "pip", "install", "--quiet", "--no-compile", ...args);
  await run("python3", "-m", "venv", folder);
  if (name !== "open-webui") return install(PACKAGES[name]);

  await install("--no-deps", PACKAGES[name]);
  const listing = `import importlib.metadata as m; print(*m.requires("${name}"), sep="\\n")`;
  const required = output(python, ["-c", listing]).trim().split("\n");
  const needed = required.filter((line) => !line.includes("extra ==") && !MODEL_RUNNERS.test(line));
  await install("--no-warn-conflicts", ...needed);
}
