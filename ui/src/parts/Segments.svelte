<!-- @component A switch between a few views. -->
<script lang="ts" generics="Choice extends string">
  let {
    choices,
    name,
    chosen = $bindable(),
  }: { choices: readonly Choice[]; name: (choice: Choice) => string; chosen: Choice } = $props();
</script>

<div class="segments">
  {#each choices as choice (choice)}
    <button type="button" aria-pressed={chosen === choice} onclick={() => (chosen = choice)}>{name(choice)}</button>
  {/each}
</div>

<style>
  div {
    flex-wrap: wrap;
    max-width: 100%;
  }
</style>
