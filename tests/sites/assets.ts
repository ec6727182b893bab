import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { generate } from "selfsigned";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

async function make() {
  const [bundle, style, keys] = await Promise.all([
    build({
      entryPoints: [here("client/main.tsx")],
      bundle: true,
      write: false,
      jsx: "automatic",
      define: { "process.env.NODE_ENV": '"production"' },
    }),
    readFile(here("client/page.css"), "utf8"),
    generate([{ name: "commonName", value: "stand-in" }], { keyType: "ec", algorithm: "sha256" }),
  ]);
  return { script: bundle.outputFiles[0]?.text ?? "", style, key: keys.private, cert: keys.cert };
}

let made: ReturnType<typeof make> | undefined;

/** The page's script and styles, and a throw-away certificate. */
export function assets(): ReturnType<typeof make> {
  return (made ??= make());
}
