/** Reads a saved response body or a saved page as the extension would: `npm run --silent replay -- SITE FILE`. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { decoderOf } from "../src/decoders";
import { sites } from "../src/sites";
import type { Site } from "../src/sites/site";
import { decodeSaved } from "../src/stream/arrival";

const USAGE = `Usage: npm run --silent replay -- SITE FILE
SITE is a site file, or one of: ${sites.map(({ id }) => id).join(", ")}
FILE is a saved response body, a socket's frames one a line, or a saved page.`;

function fail(status: number, message: string): never {
  console.error(message);
  process.exit(status);
}

function read(path: string): Buffer {
  try {
    // npm runs scripts in the repository's root, and says here where it was called from.
    const bytes = readFileSync(resolve(process.env.INIT_CWD ?? ".", path));
    const savedByPowerShell = bytes[0] === 0xff && bytes[1] === 0xfe;
    return savedByPowerShell ? Buffer.from(bytes.toString("utf16le")) : bytes;
  } catch (error) {
    return fail(1, `Cannot read ${path}: ${(error as Error).message}\n${USAGE}`);
  }
}

async function siteNamed(name: string): Promise<Site> {
  if (!name.endsWith(".json"))
    return sites.find(({ id }) => id === name) ?? fail(2, `Unknown site "${name}".\n${USAGE}`);
  const { parseSiteFile } = await import("../src/sites/file");
  try {
    return parseSiteFile(read(name).toString());
  } catch (error) {
    return fail(1, `${name} is not a site file. ${(error as Error).message}`);
  }
}

async function replayPage(site: Site, html: string): Promise<boolean> {
  const { readSavedPage } = await import("./saved-page");
  const { text, ...page } = readSavedPage(site, html);
  console.log(JSON.stringify({ text, complete: page.whole && text !== "", limit: null, ...page }));
  return text !== "";
}

function replayStream(site: Site, body: Uint8Array): boolean {
  const decoder = decoderOf(site) ?? fail(2, `${site.name} has no stream decoder. Give a saved page.\n${USAGE}`);
  const { text, ending, limit } = decodeSaved(decoder, [body]);
  const refusal = ending === "limit" ? limit : undefined;
  const until = refusal?.until && new Date(refusal.until);
  console.log(JSON.stringify({ text, complete: ending === "complete", limit: refusal?.words ?? null, until }));
  return ending !== "unreadable";
}

const [name, path, ...extra] = process.argv.slice(2);
if (!name || !path || extra.length > 0) fail(2, USAGE);
const site = await siteNamed(name);
const saved = read(path);
const isPage = saved.toString().trimStart().startsWith("<");
const isUnderstood = isPage ? await replayPage(site, saved.toString()) : replayStream(site, saved);
if (!isUnderstood) console.error(`Nothing in ${path} looks like a whole reply from ${site.name}.`);
