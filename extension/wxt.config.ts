import { resolve } from "node:path";
import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "wxt";
import { catalogues } from "./src/i18n";
import { builtInOrigins, optionalOrigins } from "./src/sites";

const OLDEST_CHROME = "123";
/** The first that runs a content script in the page's own world. */
const OLDEST_FIREFOX = "128";
const ICON_SIZES = [16, 32, 48, 128];

/** Firefox keeps an extension's storage under this id, so it must never change. */
const gecko = {
  id: "{6f1c2a7e-3b5d-4c89-9e41-c0ded20b5a17}",
  strict_min_version: `${OLDEST_FIREFOX}.0`,
  // Firefox counts what goes to an app on the same computer as sent: here, the chat's messages.
  data_collection_permissions: { required: ["websiteContent", "personalCommunications"] },
};

export default defineConfig({
  srcDir: "src",
  outDir: "dist",
  manifestVersion: 3,
  imports: false,
  webExt: { disabled: true },
  vite: () => ({
    plugins: [svelte()],
    build: { target: [`chrome${OLDEST_CHROME}`, `firefox${OLDEST_FIREFOX}`] },
  }),
  manifest: ({ browser }) => ({
    name: "__MSG_name__",
    description: "__MSG_description__",
    default_locale: "en",
    ...(browser === "firefox" ? { browser_specific_settings: { gecko } } : { minimum_chrome_version: OLDEST_CHROME }),
    icons: Object.fromEntries(ICON_SIZES.map((size) => [size, `icons/${size}.png`])),
    permissions: ["activeTab", "scripting", "clipboardRead", "unlimitedStorage"],
    host_permissions: ["http://127.0.0.1/*", ...builtInOrigins],
    // The popup asks for one origin at a time.
    optional_host_permissions: [...optionalOrigins, "http://*/*", "https://*/*"],
    commands: { "show-approval": { suggested_key: { default: "Alt+Shift+D" }, description: "__MSG_shortcut__" } },
  }),
  hooks: {
    "build:publicAssets": ({ config }, assets) => {
      for (const size of ICON_SIZES) {
        const absoluteSrc = resolve(config.root, `../icons/extension-${size}.png`);
        assets.push({ absoluteSrc, relativeDest: `icons/${size}.png` });
      }
      for (const [language, catalogue] of Object.entries(catalogues)) {
        const names = ["name", "description", "shortcut"] as const;
        const messages = Object.fromEntries(names.map((name) => [name, { message: catalogue[`extension.${name}`] }]));
        const relativeDest = `_locales/${language.replace("-", "_")}/messages.json`;
        assets.push({ contents: JSON.stringify(messages), relativeDest });
      }
    },
  },
});
