<script lang="ts">
  import { t } from "../i18n";
  import type { ActionName, Actions } from "../loop/actions";
  import { MENU } from "./offers";

  const { actions }: { actions: Actions } = $props();

  let open = $state(false);
  let toggle = $state<HTMLElement>();
  let menu = $state<HTMLElement>();

  function choose(action: ActionName) {
    open = false;
    void actions.run(action);
  }

  function closeOnEscape({ key }: KeyboardEvent) {
    if (key !== "Escape") return;
    open = false;
    toggle?.focus();
  }

  function closeOnLeaving({ relatedTarget }: FocusEvent) {
    if (relatedTarget !== toggle && !menu?.contains(relatedTarget as Node | null)) open = false;
  }
</script>

<button
  bind:this={toggle}
  class="more"
  aria-label={$t("action.more")}
  aria-expanded={open}
  onclick={() => (open = !open)}
  onkeydown={closeOnEscape}
  onblur={closeOnLeaving}
>
  <svg width="16" height="16" viewBox="0 0 16 16" fill="currentColor" aria-hidden="true">
    {#each [3, 8, 13] as x (x)}<circle cx={x} cy="8" r="1.4" />{/each}
  </svg>
</button>
{#if open}
  <div class="menu" bind:this={menu}>
    {#each MENU as action (action)}
      <button onclick={() => choose(action)} onkeydown={closeOnEscape} onblur={closeOnLeaving}>
        {$t(`action.${action}`)}
      </button>
    {/each}
  </div>
{/if}
