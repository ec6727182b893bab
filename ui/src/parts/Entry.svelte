<!-- @component A two-line row in the list of a `Split`. -->
<script lang="ts">
  import type { Component } from "svelte";
  import { spell } from "./invisible";

  interface Props {
    title: string;
    detail: string;
    icon?: Component;
    badge?: string;
    current: boolean;
    onclick: () => void;
  }

  let { title, detail, icon: Icon, badge, current, onclick }: Props = $props();
</script>

<button class="entry" aria-current={current} title={spell(title)} {onclick}>
  {#if Icon}<Icon class="muted" />{/if}
  <span class="grow">
    <span class="line clipped">{spell(title)}</span>
    <span class="line clipped muted small">{spell(detail)}</span>
  </span>
  {#if badge}<span class="badge neutral">{badge}</span>{/if}
</button>

<style>
  .line {
    display: block;
  }
</style>
