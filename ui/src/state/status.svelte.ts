import { setLanguage } from "../i18n/language.svelte";
import { ipc, type Status } from "../ipc/commands";
import { live, type Live } from "./live.svelte";

/** The shell's state. The window's language follows it. */
export function followStatus(): Live<Status> {
  const status = live(ipc.status);
  $effect(() => status.value && setLanguage(status.value.language));
  return status;
}
