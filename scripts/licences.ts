import { readFileSync } from "node:fs";
import satisfies from "spdx-satisfies";
import { libraries, releasedTargets, type Library } from "./libraries.ts";
import { Failure, refuseArguments } from "./programs.ts";

const policyFile = "packaging/licences.json";

/** A weak-copyleft licence is accepted library by library, because the docs name each one. */
const policy = JSON.parse(readFileSync(policyFile, "utf8")) as {
  permissive: string[];
  weakCopyleft: Record<string, string>;
};

function isAccepted({ name, licence }: Library): boolean {
  if (policy.weakCopyleft[name] === licence) return true;
  try {
    return satisfies(licence, policy.permissive);
  } catch {
    return false;
  }
}

/** Fails unless each library may be part of a program that is given out under MIT OR Apache-2.0. */
export function requireAccepted(shipped: Library[]): void {
  const refused = shipped
    .filter((library) => !isAccepted(library))
    .map(({ kind, name, version, licence }) => `  ${kind} ${name} ${version}: ${licence || "no licence declared"}`);
  if (refused.length === 0) return;
  throw new Failure(
    `These licences are not accepted:\n${refused.join("\n")}\n` +
      `Use another library, or read the licence and add it to ${policyFile} if it allows MIT OR Apache-2.0 for the whole.`,
  );
}

export function checkLicences(args: string[]): void {
  refuseArguments(args);
  const shipped = libraries(releasedTargets);
  requireAccepted(shipped);
  console.error(`The licences of all ${shipped.length} libraries are accepted.`);
}
