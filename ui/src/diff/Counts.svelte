<script lang="ts">
  let { added, removed }: { added: number; removed: number } = $props();
</script>

<span class="mono">
  {#if added > 0}<span class="good toned">+{added}</span>{/if}
  {#if removed > 0}<span class="bad toned">−{removed}</span>{/if}
</span>

<style>
  .mono {
    display: flex;
    flex: none;
    gap: 5px;
    font-size: 11px;
  }
</style>
