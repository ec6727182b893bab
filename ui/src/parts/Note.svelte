<script lang="ts">
  import type { Snippet } from "svelte";
  import { AlertIcon, DoneIcon, InfoIcon, WarningIcon } from "./icons";

  const icons = { accent: InfoIcon, good: DoneIcon, warn: WarningIcon, bad: AlertIcon };

  let { tone, children, action }: { tone: keyof typeof icons; children: Snippet; action?: Snippet } = $props();
  const Icon = $derived(icons[tone]);
</script>

<div class="note row wrapping {tone}" role={tone === "bad" ? "alert" : undefined}>
  <div class="words grow">
    <Icon class="toned" />
    <div class="grow">{@render children()}</div>
  </div>
  {@render action?.()}
</div>

<style>
  .note {
    flex: none;
    padding: 7px 10px;
    border-radius: var(--radius);
    background: var(--tone-soft);
  }

  .words {
    display: flex;
    gap: 8px;
  }

  .words > :global(svg) {
    margin-top: 2px;
  }
</style>
