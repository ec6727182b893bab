<!-- @component A list beside what is chosen in it; above it where the window is narrow. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  let { list, foot, children }: { list: Snippet; foot?: Snippet; children: Snippet } = $props();
</script>

<div class="split fill">
  <div class="side">
    <div class="list scrolling">{@render list()}</div>
    {#if foot}<div class="foot stack small">{@render foot()}</div>{/if}
  </div>
  <div class="fill">{@render children()}</div>
</div>

<style>
  .split {
    flex-direction: row;
  }

  .side {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(200px, 31%, 320px);
    border-right: 1px solid var(--line);
  }

  .list {
    flex: 1 1 0;
    padding: 8px;
  }

  .foot {
    gap: 6px;
    padding: 10px 14px;
    border-top: 1px solid var(--line);
  }

  @media (max-width: 620px) {
    .split {
      flex-direction: column;
    }

    .side {
      width: auto;
      border-right: 0;
      border-bottom: 1px solid var(--line);
    }

    .list {
      flex: none;
      max-height: 50vh;
    }
  }
</style>
