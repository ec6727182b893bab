// What only the .deb needs.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Programs } from "./build.ts";
import { output } from "./programs.ts";

/** The libraries that the programs are linked with, at the versions that they need. Tauri adds the tray's. */
function dependencies({ app, cli }: Programs, staging: string): string[] {
  // The tool runs only beside a control file.
  mkdirSync(join(staging, "debian"));
  writeFileSync(join(staging, "debian/control"), "");
  const line = output("dpkg-shlibdeps", ["-O", app, cli], staging);
  return line.trim().replace("shlibs:Depends=", "").split(", ");
}

/** Writes the files that `packaging/linux.json` names, and gives the settings that depend on the build. */
export function stageForDebian(programs: Programs, version: string, staging: string): object {
  for (const shell of ["bash", "fish", "zsh"]) {
    writeFileSync(join(staging, `completions.${shell}`), output(programs.cli, ["completions", shell]));
  }
  const date = new Date().toUTCString().replace("GMT", "+0000");
  const entry = `codedrop (${version}) stable; urgency=medium\n\n  * Release ${version}.\n\n`;
  writeFileSync(join(staging, "changelog"), `${entry} -- The CodeDrop contributors <>  ${date}\n`);
  // The model's API and the web are reached over TLS, with the system's certificates.
  return { bundle: { linux: { deb: { depends: [...dependencies(programs, staging), "ca-certificates"] } } } };
}
