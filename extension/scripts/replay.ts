/** Runs a site's decoder over a saved response body: `npm run --silent replay -- SITE FILE`. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { decoderOf } from "../src/decoders";
import { sites } from "../src/sites";

function fail(status: number, message: string): never {
  console.error(message);
  process.exit(status);
}

function readBody(path: string): Uint8Array {
  try {
    // npm runs scripts in the repository's root, and says here where it was called from.
    const bytes = readFileSync(resolve(process.env.INIT_CWD ?? ".", path));
    const savedByPowerShell = bytes[0] === 0xff && bytes[1] === 0xfe;
    return savedByPowerShell ? Buffer.from(bytes.toString("utf16le")) : bytes;
  } catch (error) {
    return fail(1, `Cannot read ${path}: ${(error as Error).message}\nGive the path of a saved response body.`);
  }
}

const usage = `Usage: npm run --silent replay -- SITE FILE\nSITE is one of: ${sites.map(({ id }) => id).join(", ")}`;
const [name, path, ...extra] = process.argv.slice(2);
if (!name || !path || extra.length > 0) fail(2, usage);
const site = sites.find(({ id }) => id === name) ?? fail(2, `Unknown site "${name}".\n${usage}`);

const { text, ending } = decoderOf(site).decode([readBody(path)]);
console.log(JSON.stringify({ text, complete: ending === "complete" }));
if (ending === "unreadable") console.error(`Nothing in ${path} looks like a reply from ${site.name}.`);
