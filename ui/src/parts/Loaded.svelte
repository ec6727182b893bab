<!-- @component Shows a live value once it has come, or why it could not. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import { t } from "../i18n/language.svelte";
  import { refreshAll } from "../ipc/events";
  import type { Live } from "../state/live.svelte";
  import Empty from "./Empty.svelte";
  import { AlertIcon } from "./icons";
  import Text from "./Text.svelte";

  let { from, children }: { from: Live<T>; children: Snippet<[T]> } = $props();
</script>

{#if from.error}
  <Empty icon={AlertIcon} title={t("app.cannot_show")} text={t(`error.${from.error.code}`)}>
    <p class="muted small" role="alert"><Text text={from.error.message} lines /></p>
    <button onclick={refreshAll}>{t("app.retry")}</button>
  </Empty>
{:else if from.value !== undefined}
  {@render children(from.value)}
{:else}
  <p class="loading muted" aria-busy="true">{t("app.loading")}</p>
{/if}

<style>
  /* Most answers come before the word does. */
  .loading {
    margin: auto;
    padding: 24px;
    animation: appear 0s 400ms backwards;
  }

  @keyframes appear {
    from {
      visibility: hidden;
    }
  }
</style>
