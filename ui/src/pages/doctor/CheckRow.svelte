<script lang="ts">
  import type { Check } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { AlertIcon, DoneIcon, InfoIcon } from "../../parts/icons";
  import Text from "../../parts/Text.svelte";

  const looks = {
    ok: { tone: "good", icon: DoneIcon },
    note: { tone: "neutral", icon: InfoIcon },
    failed: { tone: "bad", icon: AlertIcon },
  };

  let { check }: { check: Check } = $props();
  const { tone, icon: Icon } = $derived(looks[check.state]);
</script>

{#snippet sentence(text: string)}
  {#each text.split("`") as piece, index (index)}
    {#if index % 2}<code><Text text={piece} /></code>{:else}<Text text={piece} />{/if}
  {/each}
{/snippet}

<div class={["check", tone]} role="listitem" data-finding={check.finding.code}>
  <div class="topic">
    <span class="mark" role="img" aria-label={t(`doctor.state.${check.state}`)}><Icon class="toned" /></span>
    {check.title}
  </div>
  <div class="grow">
    <p class={{ toned: check.state === "failed" }}>{@render sentence(check.summary)}</p>
    {#if check.remedy}<p class="muted small">{@render sentence(check.remedy)}</p>{/if}
  </div>
</div>

<style>
  .check {
    display: flex;
    flex-wrap: wrap;
    align-items: start;
    gap: 2px 12px;
  }

  .topic {
    display: flex;
    align-items: center;
    gap: 8px;
    width: 150px;
    font-weight: 500;
  }

  .mark {
    display: flex;
  }

  .grow {
    flex-basis: 260px;
  }
</style>
