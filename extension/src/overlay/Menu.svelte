<!-- @component A button that opens a list of choices. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Choice {
    label: string;
    isCurrent?: boolean;
    choose(): void;
  }

  const { label, choices, children }: { label: string; choices: Choice[]; children: Snippet } = $props();

  let open = $state(false);
  let toggle = $state<HTMLElement>();
  let menu = $state<HTMLElement>();

  function close() {
    open = false;
    toggle?.focus();
  }

  function pick({ choose }: Choice) {
    close();
    choose();
  }

  function closeOnEscape({ key }: KeyboardEvent) {
    if (key === "Escape") close();
  }

  function closeOnLeaving({ relatedTarget }: FocusEvent) {
    if (relatedTarget !== toggle && !menu?.contains(relatedTarget as Node | null)) open = false;
  }
</script>

<button
  bind:this={toggle}
  class="more"
  title={label}
  aria-label={label}
  aria-expanded={open}
  onclick={() => (open = !open)}
  onkeydown={closeOnEscape}
  onblur={closeOnLeaving}
>
  {@render children()}
</button>
{#if open}
  <div class="menu" bind:this={menu}>
    {#each choices as choice, index (index)}
      <button
        aria-current={choice.isCurrent}
        onclick={() => pick(choice)}
        onkeydown={closeOnEscape}
        onblur={closeOnLeaving}
      >
        {choice.label}
      </button>
    {/each}
  </div>
{/if}
