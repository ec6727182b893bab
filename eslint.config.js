import js from "@eslint/js";
import svelte from "eslint-plugin-svelte";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

export default defineConfig(
  globalIgnores([
    "**/generated/",
    "**/dist/",
    "**/.output/",
    "**/.wxt/",
    "**/.venv/",
    "gen/",
    "target/",
    "test-results/",
    "src-tauri/crates/",
    "tests/cases/",
    "tests/fixtures/",
  ]),
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node, ...globals.webextensions } },
    rules: { eqeqeq: ["error", "smart"] },
  },
  {
    files: ["**/*.svelte", "**/*.svelte.ts"],
    languageOptions: { parserOptions: { parser: ts.parser } },
    // The type checker knows the globals of each workspace.
    rules: { "no-undef": "off" },
  },
  {
    files: ["tests/{bench,browser,desktop,sites}/**"],
    ignores: ["**/*.test.ts", "tests/browser/{firefox,other-app,scene}.ts", "**/rig/fixtures.ts"],
    rules: {
      "no-restricted-imports": ["error", { name: "vitest", message: "The benchmark runs these rigs without Vitest." }],
    },
  },
  {
    files: ["ui/src/**"],
    ignores: ["ui/src/ipc/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ group: ["@tauri-apps/*"], message: "Only ui/src/ipc talks to Tauri." }] },
      ],
    },
  },
);
