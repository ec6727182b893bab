/** Reads and writes site files. */
import { en } from "zod/locales";
import * as z from "zod/mini";
import { siteSchema, type Site } from "./site";

export const MAX_SITE_FILE_CHARS = 64_000;
const MAX_FAULTS_SHOWN = 3;

/** A site file that cannot be used. The message names the field and what is wrong with it. */
export class SiteFileError extends Error {}

/** Checks a site that was taught or imported, and fills in the defaults. Throws a `SiteFileError`. */
export function checkSite(value: unknown): Site {
  const checked = z.safeParse(siteSchema, value, { error: en().localeError });
  if (checked.success) return checked.data;
  const faults = checked.error.issues.map(({ path, message }) => (path.length ? `${path.join(".")}: ` : "") + message);
  throw new SiteFileError(faults.slice(0, MAX_FAULTS_SHOWN).join("; "));
}

/** Reads the text of a site file. Throws a `SiteFileError`. */
export function parseSiteFile(text: string): Site {
  if (text.length > MAX_SITE_FILE_CHARS) {
    throw new SiteFileError(`A site file has at most ${MAX_SITE_FILE_CHARS} characters`);
  }
  let value: unknown;
  try {
    // Trimming takes a byte order mark off too.
    value = JSON.parse(text.trim());
  } catch (error) {
    throw new SiteFileError(`Not JSON: ${(error as Error).message}`);
  }
  return checkSite(value);
}

/** The text of the file that another user can import. */
export function writeSiteFile(site: Site): string {
  return `${JSON.stringify({ ...site, $schema: undefined }, null, 2)}\n`;
}
