import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline/promises";
import { Failure, find, run, succeeds } from "./programs.ts";

/** Something that must be on the machine, with the Debian package that brings it. */
interface Need {
  name: string;
  debian: string;
  present: () => boolean;
}

const program = (name: string, debian = name): Need => ({ name, debian, present: () => find(name) !== null });

const library = (name: string, debian: string): Need => ({
  name: `${name} with its headers`,
  debian,
  present: () => succeeds("pkg-config", "--exists", name),
});

const font = (language: string, debian: string): Need => ({
  name: `a font for the language "${language}"`,
  debian,
  present: () => Boolean(spawnSync("fc-list", [`:lang=${language}`], { encoding: "utf8" }).stdout),
});

export const toBuild: Need[] = [
  program("cc", "build-essential"),
  program("pkg-config"),
  library("webkit2gtk-4.1", "libwebkit2gtk-4.1-dev"),
  library("ayatana-appindicator3-0.1", "libayatana-appindicator3-dev"),
  library("librsvg-2.0", "librsvg2-dev"),
];

export const toPackage: Need[] = [...toBuild, program("dpkg-shlibdeps", "dpkg-dev")];

export const toBuildForWindows: Need[] = [
  program("cc", "build-essential"),
  program("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64-win32"),
];

export const toRunWine: Need[] = [...toBuildForWindows, program("wine"), program("wineserver", "wine64")];

export const toFuzz: Need[] = [program("cc", "build-essential"), program("c++", "build-essential")];

export const toPackageForWindows: Need[] = [program("makensis", "nsis")];

export const toRunInstaller: Need[] = [program("Xvfb", "xvfb")];

export const toBrowse: Need[] = [program("chromium")];

export const toTest: Need[] = [
  ...toBuild,
  ...toBrowse,
  {
    name: "Firefox",
    debian: "firefox-esr",
    present: () => Boolean(process.env.FIREFOX_BIN ?? find("firefox-esr") ?? find("firefox")),
  },
  program("git"),
  program("openssl"),
  program("bwrap", "bubblewrap"),
  { name: "Python with venv", debian: "python3-venv", present: () => succeeds("python3", "-c", "import ensurepip") },
  program("WebKitWebDriver", "webkit2gtk-driver"),
  program("Xvfb", "xvfb"),
  program("setpriv", "util-linux"),
  program("xdotool"),
  program("xclip"),
  program("gio", "libglib2.0-bin"),
  program("pgrep", "procps"),
  program("xprop", "x11-utils"),
  program("openbox"),
  program("dbus-daemon", "dbus"),
  program("gnome-keyring-daemon", "gnome-keyring"),
  font("en", "fonts-dejavu-core"),
  font("zh-cn", "fonts-noto-cjk"),
];

export const toMeasure: Need[] = [
  ...toTest,
  program("rg", "ripgrep"),
  program("time"),
  program("ip", "iproute2"),
  program("xz", "xz-utils"),
];

async function agreed(): Promise<boolean> {
  if (process.env.CI || !process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Run it now? [Y/n] ");
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}

const isRoot = process.getuid?.() === 0;

/** Runs apt-get as root. It waits for another package tool, such as automatic updates, to finish. */
export function apt(...args: string[]): Promise<void> {
  const line = ["DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=600", ...args];
  return isRoot ? run("env", ...line) : run("sudo", "env", ...line);
}

async function installWithApt(packages: string[]): Promise<void> {
  const install = ["install", "--yes", "--no-install-recommends", ...packages];
  const line = `${isRoot ? "" : "sudo "}apt-get ${install.join(" ")}`;
  console.error(`\nSome system packages are missing. This installs them:\n\n  ${line}\n`);
  if (!isRoot && !find("sudo")) throw new Failure("There is no sudo here. Run that as root, then try again.");
  if (!(await agreed())) throw new Failure("Nothing was installed. Run that yourself, then try again.");
  // One unreachable source fails the update, though the others may well hold the packages.
  await apt("update").catch((error: Failure) => console.error(error.message));
  await apt(...install);
}

function requireCompilers(): void {
  if (!find("cargo")) throw new Failure("Rust is missing. Install it from https://rustup.rs and open a new terminal.");
  if (process.platform === "darwin" && !succeeds("xcode-select", "-p")) {
    throw new Failure("Apple's command line tools are missing. Install them with `xcode-select --install`.");
  }
  if (process.platform === "win32") {
    console.error("Building needs the Visual Studio C++ Build Tools, and the app needs the WebView2 runtime.");
  }
}

/** Installs what is missing on Debian and Ubuntu, and names it elsewhere. */
export async function provide(needs: Need[]): Promise<void> {
  requireCompilers();
  if (process.platform !== "linux") return;
  const missing = () => needs.filter((need) => !need.present());
  const packages = missing().map((need) => need.debian);
  if (packages.length === 0) return;
  if (find("apt-get")) await installWithApt(packages);
  const left = missing().map((need) => `  ${need.name} (on Debian: ${need.debian})`);
  if (left.length > 0) throw new Failure(`Install these with your package tool, then try again:\n${left.join("\n")}`);
}
