import { execFile, spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { Bus } from "./bus";
import { Tray } from "./tray";
import { until } from "./wait";

export function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (child.pid) process.kill(-child.pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

/** A Linux desktop of its own: a display, a window manager, a session bus, a keyring, a tray and a home folder. */
export class Desktop {
  readonly home = realpathSync(mkdtempSync(join(tmpdir(), "codedrop-desktop-")));
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    HOME: this.home,
    XDG_RUNTIME_DIR: join(this.home, "run"),
    LANG: "C.UTF-8",
    NO_AT_BRIDGE: "1",
    GSETTINGS_BACKEND: "memory",
    // Xvfb has no graphics card, and emulating one is slower than doing without. But the driver's screenshots need it.
    WEBKIT_DISABLE_DMABUF_RENDERER: process.env.CODEDROP_SCREENS ? undefined : "1",
  };
  bus!: Bus;
  tray!: Tray;
  readonly #children: ChildProcess[] = [];

  /** With `pixels`, the screen is also the file `Xvfb_screen0` in the home folder. */
  async start({ keyring = true, tray = true, pixels = false } = {}): Promise<this> {
    mkdirSync(join(this.home, "run"), { mode: 0o700 });
    const screen = [
      "-screen",
      "0",
      "1400x900x24",
      "-nolisten",
      "tcp",
      "-noreset",
      ...(pixels ? ["-fbdir", this.home] : []),
    ];
    this.env.DISPLAY = `:${await this.#firstLine("Xvfb", "-displayfd", "1", ...screen)}`;
    const bus = [
      `--config-file=${join(import.meta.dirname, "bus.conf")}`,
      `--address=unix:dir=${this.env.XDG_RUNTIME_DIR}`,
    ];
    this.env.DBUS_SESSION_BUS_ADDRESS = await this.#firstLine("dbus-daemon", "--print-address", ...bus);
    await this.spawn("openbox");
    await until("the window manager", () => this.run("xdotool", "get_desktop"));
    this.bus = new Bus(this.env.DBUS_SESSION_BUS_ADDRESS);
    this.tray = new Tray(this.bus);
    if (tray) await this.tray.offer();
    if (keyring) {
      const daemon = await this.spawn("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"]);
      daemon.stdin.end("a password for this test");
      await until("the keyring", () => this.bus.secretCount().then(() => true));
    }
    return this;
  }

  /** Starts a program in a process group of its own, which ends with the desktop or an interrupted run. */
  async spawn(
    program: string,
    args: string[] = [],
    env: NodeJS.ProcessEnv = {},
  ): Promise<ChildProcessWithoutNullStreams> {
    if (!which.sync(program, { nothrow: true })) {
      throw new Error(`${program} is missing. \`npm test\` installs and builds what the tests need.`);
    }
    const options = { env: { ...this.env, ...env }, cwd: this.home, detached: true };
    const child = spawn("setpriv", ["--pdeathsig", "TERM", program, ...args], options);
    await once(child, "spawn");
    this.#children.push(child);
    child.stdout.resume();
    child.stderr.on("data", (text) => process.env.CODEDROP_TEST_LOG && process.stderr.write(text));
    return child;
  }

  async #firstLine(program: string, ...args: string[]): Promise<string> {
    let output = "";
    (await this.spawn(program, args)).stdout.on("data", (text) => (output += text));
    return until(`${program} to start`, () => (output.includes("\n") ? output.trim() : ""));
  }

  async run(program: string, ...args: string[]): Promise<string> {
    return (await promisify(execFile)(program, args, { env: this.env, timeout: 60_000 })).stdout.trim();
  }

  /** The X id of the visible window with this title. */
  window(title: string): Promise<string> {
    return until(`the window "${title}"`, () => this.run("xdotool", "search", "--onlyvisible", "--name", `^${title}$`));
  }

  async activate(title: string): Promise<void> {
    // A window that is found may be one that is closing, and `--sync` gives up after 15 seconds without failing.
    await until(`"${title}" to take the keyboard`, async () => {
      await this.run("xdotool", "windowactivate", "--sync", await this.window(title));
      return (await this.activeTitle()) === title;
    });
  }

  /** Types `path` into the system's folder picker with this title, and presses the key `confirm`. */
  async pickFolder(title: string, path: string, confirm: string): Promise<void> {
    await this.activate(title);
    await this.press("alt+Home", "ctrl+l");
    await this.type(path);
    await this.press("Delete", confirm);
  }

  activeTitle = () => this.run("xdotool", "getactivewindow", "getwindowname").catch(() => "");

  /** The titles of the windows on the screen, the front one last. */
  shownTitles = async (): Promise<string[]> => {
    const stacking = await this.run("xprop", "-root", "_NET_CLIENT_LIST_STACKING");
    return Promise.all((stacking.match(/0x\w+/g) ?? []).map((id) => this.run("xdotool", "getwindowname", id)));
  };

  frontTitle = async () => (await this.shownTitles()).at(-1);

  /** Real key presses, for whichever window has the keyboard. */
  press = (...keys: string[]) => this.run("xdotool", "key", ...keys);

  type = (text: string) => this.run("xdotool", "type", "--", text);

  clipboard = () => this.run("xclip", "-out", "-selection", "clipboard").catch(() => "");

  /** Puts `text` on the clipboard, as another program does. */
  async copy(text: string): Promise<void> {
    (await this.spawn("xclip", ["-in", "-quiet", "-selection", "clipboard"])).stdin.end(text);
    await until("the clipboard", async () => (await this.clipboard()) === text.trim());
  }

  async stop(): Promise<void> {
    this.bus?.close();
    for (const child of this.#children.reverse()) {
      const exited = child.exitCode === null && child.signalCode === null && once(child, "exit");
      // Only the display has files outside the home folder to clear away.
      signalGroup(child, child.spawnargs.includes("Xvfb") ? "SIGTERM" : "SIGKILL");
      await exited;
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}
