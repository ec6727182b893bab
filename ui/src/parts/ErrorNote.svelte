<!-- @component A failure: what its code means in the user's language, then the engine's own account. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { Failure } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import Note from "./Note.svelte";
  import Text from "./Text.svelte";

  let { error, action }: { error: Failure | undefined; action?: Snippet } = $props();
</script>

{#if error}
  <Note tone="bad" {action}>
    <p>{t(`error.${error.code}`)}</p>
    <p class="muted small"><Text text={error.message} lines /></p>
  </Note>
{/if}

<style>
  p {
    white-space: pre-wrap;
  }
</style>
