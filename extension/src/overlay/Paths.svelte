<!-- @component The paths that may follow the `@` in the composer. -->
<script lang="ts">
  import { t } from "../i18n";
  import type { Mentions, Offer } from "./mentions";

  const { mentions, offer }: { mentions: Mentions; offer: Offer } = $props();
</script>

<div class="menu paths" role="group" aria-label={$t("paths.title")}>
  {#each offer.paths as path, index (path)}
    <button
      tabindex="-1"
      aria-current={index === offer.active}
      onmousedown={(event) => event.preventDefault()}
      onclick={() => mentions.accept(path)}
    >
      {path}
    </button>
  {/each}
  <p class="muted" aria-live="polite">
    {#if offer.paths.length > 0}
      <span class="unseen">{offer.paths[offer.active]}</span>
      {$t("paths.keys")}
    {:else}
      {$t("paths.none", { typed: offer.typed })}
    {/if}
  </p>
</div>
