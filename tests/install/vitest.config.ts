import { mergeConfig } from "vitest/config";
import desktop from "../desktop/vitest.config.ts";

if (!process.env.CODEDROP_INSTALLED_BY) throw new Error("Nothing is installed to test. Run `npm run check:install`.");

export default mergeConfig(desktop, { test: { root: import.meta.dirname } });
