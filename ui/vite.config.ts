import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [svelte()],
  logLevel: "warn",
  build: {
    // The content security policy allows no data URL.
    assetsInlineLimit: 0,
    rolldownOptions: { input: ["index.html", "approval.html"] },
  },
});
