import { defineConfig } from "vitest/config";
import browser from "../browser/vitest.config.ts";

if (!process.env.WINEPREFIX) throw new Error("Wine is not set up. Run `npm run check:windows`.");

export default defineConfig({
  test: { ...browser.test, root: import.meta.dirname, globalSetup: "../browser/prerequisites.ts" },
});
