<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import type { Pages } from "../state/pages.svelte";
  import { NextIcon, PreviousIcon } from "./icons";

  let { pages }: { pages: Pages<unknown> } = $props();
</script>

{#if pages.newer || pages.older}
  <div class="row">
    <button class="quiet" disabled={!pages.newer} onclick={pages.newer}><PreviousIcon />{t("app.newer")}</button>
    <button class="quiet" disabled={!pages.older} onclick={pages.older}>{t("app.older")}<NextIcon /></button>
  </div>
{/if}

<style>
  div {
    justify-content: space-between;
    padding-top: 8px;
  }
</style>
