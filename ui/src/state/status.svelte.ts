import type { AppStatus } from "../generated/engine";
import { setLanguage } from "../i18n/language.svelte";
import { ipc } from "../ipc/commands";
import { live, type Live } from "./live.svelte";

/** The shell's state. The window's language follows it. */
export function followStatus(): Live<AppStatus> {
  const status = live(ipc.status);
  $effect(() => {
    if (status.value) setLanguage(status.value.language);
  });
  return status;
}
