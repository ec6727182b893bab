<script lang="ts">
  import type { Component } from "svelte";

  let { icon: Icon, label, onclick }: { icon: Component; label: string; onclick: (() => void) | undefined } = $props();
</script>

<button type="button" class="quiet" title={label} aria-label={label} disabled={!onclick} {onclick}><Icon /></button>
