<!-- @component What the project serves on loopback, shown above each of its pages. -->
<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import { BrowserIcon } from "../parts/icons";
  import Text from "../parts/Text.svelte";
  import { live } from "../state/live.svelte";
  import { attempt } from "../state/toast.svelte";

  let { project }: { project: string } = $props();
  const previews = live(() => ipc.previews({ project }), ["services"]);
</script>

{#each previews.value ?? [] as { path, url } (url)}
  <div class="preview card row wrapping">
    <BrowserIcon class="muted" />
    <p class="grow">
      {t("preview.serving", { url })}
      {#if path !== "."}<span class="muted"><Text text={path} /></span>{/if}
    </p>
    <button class="primary" onclick={() => attempt(() => ipc.openPreview({ project, url }))}>
      {t("preview.open")}
    </button>
    <button onclick={() => attempt(() => ipc.stopPreview({ project }))}>{t("preview.stop")}</button>
  </div>
{/each}

<style>
  .preview {
    flex: none;
    margin: 8px 24px 4px;
    padding: 6px 12px;
  }
</style>
