<script lang="ts">
  import type { Component, Snippet } from "svelte";

  let {
    icon: Icon,
    title,
    text,
    children,
  }: { icon: Component; title: string; text: string; children?: Snippet } = $props();
</script>

<div class="empty stack">
  <div class="disc"><Icon /></div>
  <h2>{title}</h2>
  <p class="muted">{text}</p>
  {@render children?.()}
</div>

<style>
  .empty {
    align-items: center;
    max-width: 440px;
    margin: auto;
    padding: 24px 20px;
    text-align: center;
  }

  .disc {
    display: flex;
    margin-bottom: 4px;
    padding: 14px;
    border-radius: 50%;
    background: var(--accent-soft);
    color: var(--accent);
  }

  .disc :global(svg.lucide) {
    width: 24px;
    height: 24px;
  }

  h2 {
    font-size: 15px;
  }

  p {
    margin-bottom: 6px;
  }
</style>
