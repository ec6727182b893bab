<!-- @component Ends an edit, or says why the engine refused it. -->
<script lang="ts">
  import type { Failure } from "../generated/engine";
  import { t, type MessageKey } from "../i18n/language.svelte";
  import { confirmKeys } from "../parts/keys";
  import Note from "../parts/Note.svelte";
  import Text from "../parts/Text.svelte";
  import type { Amending } from "./amending.svelte";

  let { amending }: { amending: Amending } = $props();
  const { error, busy } = $derived(amending.task);

  function causeOf({ code }: Failure): MessageKey {
    if (code === "conflict") return "editor.conflict";
    if (code === "forbidden") return "editor.denied";
    return code === "invalid" && amending.editing?.kind === "file" ? "editor.unfit" : "editor.refused";
  }
</script>

{#if error}
  <Note tone="bad">
    <p>{t(causeOf(error))}</p>
    {#if error.code !== "conflict"}<p class="muted small"><Text text={error.message} lines /></p>{/if}
    {#snippet action()}
      {#if error.code === "conflict"}<button onclick={() => amending.finish(true)}>{t("editor.overrule")}</button>{/if}
    {/snippet}
  </Note>
{/if}
<div class="buttons row wrapping">
  <p class="grow muted small">{t("editor.hint")}</p>
  <button onclick={amending.close}>{t("editor.discard")}</button>
  <button class="primary" disabled={busy} aria-keyshortcuts="Control+Enter" onclick={() => amending.finish()}>
    {t("editor.done")}<kbd aria-hidden="true">{confirmKeys}</kbd>
  </button>
</div>

<style>
  .buttons {
    flex: none;
  }
</style>
