<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import { announce, toast } from "../state/toast.svelte";
  import ErrorNote from "./ErrorNote.svelte";
  import IconButton from "./IconButton.svelte";
  import { CloseIcon } from "./icons";
  import Note from "./Note.svelte";
  import Text from "./Text.svelte";
</script>

{#snippet action()}
  <IconButton icon={CloseIcon} label={t("app.dismiss")} onclick={() => announce(undefined)} />
{/snippet}

<div class="toast" role="status">
  {#if typeof toast.shown === "string"}
    <Note tone="good" {action}><Text text={toast.shown} /></Note>
  {:else}
    <ErrorNote error={toast.shown} {action} />
  {/if}
</div>

<style>
  .toast {
    position: fixed;
    right: 16px;
    bottom: 16px;
    z-index: 3;
    width: min(400px, 100% - 32px);
    border-radius: var(--radius);
    box-shadow: var(--shadow);
  }

  .toast:not(:has(> :global(*))) {
    box-shadow: none;
  }
</style>
