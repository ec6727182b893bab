<!-- @component What is wrong with the app as a whole, above every page. -->
<script lang="ts">
  import type { AppStatus } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import ErrorNote from "../parts/ErrorNote.svelte";
  import Note from "../parts/Note.svelte";
  import { attempt } from "../state/toast.svelte";

  let { status, onsettings }: { status: AppStatus; onsettings: () => void } = $props();
  let dismissed = $state(false);
  const notices = $derived(dismissed ? [] : status.notices);
</script>

{#if status.bridge.kind === "failed" || notices.length > 0}
  <div class="bar stack">
    <ErrorNote error={status.bridge.kind === "failed" ? status.bridge.error : undefined}>
      {#snippet action()}
        <button onclick={() => attempt(() => ipc.setBridge({ on: true }))}>{t("app.retry")}</button>
        <button onclick={onsettings}>{t("bridge.change_port")}</button>
      {/snippet}
    </ErrorNote>
    {#each notices as notice (notice.path)}
      <Note tone="warn">
        {t(`notice.${notice.code}`, { path: notice.path })}
        {#snippet action()}<button onclick={() => (dismissed = true)}>{t("app.dismiss")}</button>{/snippet}
      </Note>
    {/each}
  </div>
{/if}
