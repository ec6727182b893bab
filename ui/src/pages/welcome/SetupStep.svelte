<script lang="ts">
  import type { Snippet } from "svelte";
  import { t } from "../../i18n/language.svelte";
  import { CheckIcon } from "../../parts/icons";
  import Section from "../../parts/Section.svelte";

  let {
    number,
    done,
    title,
    hint,
    children,
  }: { number: number; done: boolean; title: string; hint: string; children: Snippet } = $props();
</script>

<li>
  <span class={["mark", { done }]}>
    {#if done}<CheckIcon role="img" aria-label={t("welcome.done")} />{:else}{number}{/if}
  </span>
  <div class="grow"><Section {title} {hint}>{@render children()}</Section></div>
</li>

<style>
  li {
    display: flex;
    gap: 14px;
    padding: 16px 18px;
  }

  .mark {
    display: grid;
    flex: none;
    place-items: center;
    width: 26px;
    height: 26px;
    border-radius: 50%;
    background: var(--accent-soft);
    color: var(--accent);
    font-weight: 600;
  }

  .done {
    background: var(--good);
    color: var(--page);
  }
</style>
