import type { ChildProcess } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { signalGroup, type Desktop } from "./desktop";
import { freePort } from "./ports";
import { until } from "./wait";
import { request } from "./webdriver";
import { Window } from "./window";

const built = (name: string) => resolve(import.meta.dirname, "../../../target/debug", name);
export const appBinary = process.env.CODEDROP_DESKTOP_BIN ?? built("codedrop-desktop");
const cliBinary = process.env.CODEDROP_BIN ?? built("codedrop");

export const dialogTitle = "CodeDrop: your approval";

/**
 * A process that has ended but was not yet collected counts as gone. Its first thread shows as a zombie before that,
 * while the last one still holds its ports, its windows and its name on the bus.
 */
export function isRunning(pid: number): boolean {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    return !/^State:\tZ/m.test(status) || !/^Threads:\t1$/m.test(status);
  } catch {
    return false;
  }
}

/** The built app on a `Desktop`, with a data folder and a port that last across its restarts. */
export class App {
  readonly data: string;
  port!: number;
  main!: Window;
  pid!: number;
  #driver!: ChildProcess;
  #session!: string;

  constructor(
    readonly desktop: Desktop,
    private readonly binary = appBinary,
  ) {
    this.data = mkdtempSync(join(desktop.home, "data-"));
  }

  async start(env: NodeJS.ProcessEnv = {}): Promise<this> {
    if (!existsSync(appBinary)) throw new Error(`${appBinary} is missing. Run \`npm run build\` first.`);
    this.port ??= await freePort();
    const driverPort = await freePort();
    this.#driver = await this.desktop.spawn("WebKitWebDriver", [`--port=${driverPort}`], {
      TAURI_WEBVIEW_AUTOMATION: "true",
      CODEDROP_HOME: this.data,
      CODEDROP_PORT: String(this.port),
      ...env,
    });
    const driver = `http://127.0.0.1:${driverPort}`;
    await until("the WebDriver", () => request(`${driver}/status`));
    const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": { binary: this.binary } } };
    this.#session = `${driver}/session/${(await request(`${driver}/session`, { capabilities })).sessionId}`;
    this.pid = await this.desktop.bus.processOf("app.codedrop.desktop.SingleInstance");
    await this.findMain();
    return this;
  }

  async windows(): Promise<Window[]> {
    return (await request(`${this.#session}/window/handles`)).map(
      (handle: string) => new Window(this.#session, handle),
    );
  }

  #find(what: string, script: string, ...args: unknown[]): Promise<Window> {
    return until(what, async () => {
      const shown = [];
      for (const window of await this.windows()) {
        if (await window.evaluate(script, ...args)) return window;
        shown.push(await window.text());
      }
      throw new Error(`The windows show:\n${shown.join("\n---\n")}`);
    });
  }

  async findMain(): Promise<void> {
    this.main = await this.#find("the main window", `return Boolean(document.querySelector("nav ~ main"))`);
  }

  /** The approval dialog, once it shows `text`. */
  dialog(text: string): Promise<Window> {
    const script = `return location.pathname === "/approval.html" && document.body.innerText.includes(arguments[0])`;
    return this.#find(`a dialog with "${text}"`, script, text);
  }

  /** The command line, on the same data and port. */
  cli = (...args: string[]) =>
    this.desktop.run("env", `CODEDROP_HOME=${this.data}`, `CODEDROP_PORT=${this.port}`, cliBinary, ...args);

  exited = () => until("the app to end", () => !isRunning(this.pid));

  /** Ends it as a logout does. */
  async stop(): Promise<void> {
    if (isRunning(this.pid)) process.kill(this.pid, "SIGTERM");
    await this.exited();
    signalGroup(this.#driver, "SIGKILL");
  }
}
