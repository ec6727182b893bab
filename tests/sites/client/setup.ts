import type { PageSetup } from "../protocol";

/** The server writes this in front of the bundle. */
declare const SETUP: PageSetup;

export const setup = SETUP;
export const usesXhr = /^(deepseek|gemini|aistudio)/.test(setup.name);
