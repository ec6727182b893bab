import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

/** Finds a program by name or absolute path. Only absolute folders count, so a project cannot supply its own. */
export function findBinary(setting: string): string | undefined {
  const name = setting
    .trim()
    .replace(/^"(.*)"$/, "$1")
    .replace(/^~(?=[/\\])/, () => homedir());
  // An editor that was started from the desktop may lack the folder that `cargo install` fills.
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".cargo", "bin")];
  const places = isAbsolute(name) ? [name] : folders.filter(isAbsolute).map((folder) => join(folder, name));
  return places.flatMap((place) => (process.platform === "win32" ? [`${place}.exe`, place] : [place])).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
