import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { generate } from "selfsigned";
import type { SiteName } from "./protocol";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** The editors that only one site has. They are served apart, so that the other pages load quickly. */
const EDITORS: Partial<Record<SiteName, string>> = { gemini: "client/quill.ts", kimi: "client/lexical.ts" };

async function bundle(entry: string, globalName?: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [here(entry)],
    bundle: true,
    write: false,
    globalName,
    jsx: "automatic",
    conditions: ["production"],
    define: { "process.env.NODE_ENV": '"production"' },
  });
  return outputFiles[0]?.text ?? "";
}

export async function editorScript(name: SiteName): Promise<string> {
  const entry = EDITORS[name];
  return entry ? bundle(entry, "OWN_EDITOR") : "";
}

async function make() {
  const [script, style, keys] = await Promise.all([
    bundle("client/main.tsx"),
    readFile(here("client/page.css"), "utf8"),
    generate([{ name: "commonName", value: "stand-in" }], { keyType: "ec", algorithm: "sha256" }),
  ]);
  return { script, style, key: keys.private, cert: keys.cert };
}

let made: ReturnType<typeof make> | undefined;

/** The page's script and styles, and a throw-away certificate. */
export function assets(): ReturnType<typeof make> {
  return (made ??= make());
}
