<!-- @component Says how to do a round by the global shortcut, or why that does not work. -->
<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Note from "../../parts/Note.svelte";
  import { live } from "../../state/live.svelte";
  import { shortcutProblem } from "../settings/shortcut";

  const status = live(ipc.status);
  const shortcut = $derived(status.value?.shortcut);
  const problem = $derived(shortcut && shortcutProblem(shortcut));
</script>

{#if shortcut?.kind === "on"}
  <p class="muted">{t("paste.shortcut", { keys: shortcut.keys })}</p>
{:else if problem}
  <Note tone="warn">{problem}</Note>
{/if}
