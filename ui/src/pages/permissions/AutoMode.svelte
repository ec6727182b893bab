<!-- @component What auto mode's sandbox holds back, or why this project has none. -->
<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Note from "../../parts/Note.svelte";
  import { live } from "../../state/live.svelte";

  let { project }: { project: string } = $props();
  const obstacle = live(() => ipc.sandboxObstacle({ project }));
</script>

{#if obstacle.value}
  <Note tone="warn">{t("mode.auto_asks", { cause: t(`sandbox.${obstacle.value}`) })}</Note>
{:else if obstacle.value === null}
  <Note tone="accent">{t("mode.auto_about")}</Note>
{/if}
