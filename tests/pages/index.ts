/** Chat pages by other people, each started on loopback before a scripted model. Only the model is a stand-in. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { freePort } from "../desktop/rig/ports";
import type { Model } from "../sites/model";
import { startApi } from "./api";
import { folderOf, isInstalled, type PageName } from "./install";

const START_TIMEOUT_MS = 600_000;

const COMMANDS: Record<PageName, string> = {
  chainlit: "chainlit run chainlit_app.py --headless",
  "llama.cpp": "llama-server --offline --models-dir .",
  "open-webui": "open-webui serve",
};

const OPEN_WEBUI_SETTINGS = {
  WEBUI_AUTH: "false",
  OFFLINE_MODE: "true",
  ENABLE_OLLAMA_API: "false",
  ENABLE_EVALUATION_ARENA_MODELS: "false",
  RAG_EMBEDDING_ENGINE: "openai",
  ANONYMIZED_TELEMETRY: "false",
  OPENAI_API_KEY: "none",
};

export async function startPage(name: PageName, model: Model) {
  if (!isInstalled(name)) throw new Error(`${name} is not installed. Run \`npm run check:sites\`.`);
  const scratch = await mkdtemp(join(tmpdir(), "codedrop-page-"));
  await cp(join(import.meta.dirname, "chainlit_app.py"), join(scratch, "chainlit_app.py"));
  const port = await freePort();
  const api = await startApi(model, port);
  const [program, ...args] = COMMANDS[name].split(" ");
  const server = spawn(join(folderOf(name), "bin", program), [...args, "--host", "127.0.0.1", "--port", `${port}`], {
    cwd: scratch,
    env: {
      ...OPEN_WEBUI_SETTINGS,
      PATH: process.env.PATH,
      HOME: scratch,
      DATA_DIR: scratch,
      OPENAI_API_BASE_URL: `http://127.0.0.1:${api.port}/v1`,
    },
  });
  let output = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (output += text));
  const exited = once(server, "exit");

  async function close() {
    server.kill("SIGKILL");
    await exited;
    api.close();
    await rm(scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await fetch(`http://127.0.0.1:${port}/`).catch(() => undefined))) {
    if (server.exitCode !== null || Date.now() > deadline) {
      await close();
      throw new Error(`${name} did not start:\n${output}`);
    }
    await delay(200);
  }
  // llama.cpp's page takes its model from its own origin, so it is opened through the scripted API.
  const shown = name === "llama.cpp" ? api.port : port;
  const host = `${name.replace(".", "-")}.localhost`;
  return { host, port: shown, url: `http://${host}:${shown}/`, received: api.received, close };
}
