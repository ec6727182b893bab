import { bridgeBinary } from "./bridge";
import { chromiumBinary, extensionFolder } from "./chromium";

/** Fails the run once, with the remedy, and not in every test. */
export default function check(): void {
  bridgeBinary();
  chromiumBinary();
  extensionFolder();
}
