import type { ShortcutState } from "../../generated/engine";
import { t } from "../../i18n/language.svelte";

/** Why the global shortcut does not work, although one is set. */
export function shortcutProblem(state: ShortcutState): string | undefined {
  if (state.kind === "on" || state.kind === "off") return undefined;
  if (state.kind === "unsupported") return t("shortcut.unsupported");
  if (state.kind === "failed") return t("shortcut.failed", { cause: state.error.message });
  return t(`shortcut.${state.kind}`, { keys: state.keys });
}
