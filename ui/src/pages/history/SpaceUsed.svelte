<script lang="ts">
  import { size } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import { live } from "../../state/live.svelte";

  let { project }: { project: string } = $props();
  const usage = live(() => ipc.usage({ project }), ["history", "projects"]);
</script>

<ErrorNote error={usage.error} />
{#if usage.value}
  {const { backup_bytes, snapshot_bytes, quotas } = $derived(usage.value)}
  {const used = $derived(t("usage.backups", { used: size(backup_bytes), quota: size(quotas.backup_bytes) }))}
  <p>{used}</p>
  <progress aria-label={used} value={backup_bytes} max={quotas.backup_bytes}></progress>
  <p class="muted">{t("usage.kept", { count: quotas.backup_days, snapshots: size(snapshot_bytes) })}</p>
{/if}
