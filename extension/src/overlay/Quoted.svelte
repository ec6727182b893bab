<!-- @component Lists the files whose code would go with a first message, each with a tick to leave it out. -->
<script lang="ts">
  import type { Opening } from "../generated/bridge";
  import { t } from "../i18n";
  import type { Actions } from "../loop/actions";

  const { actions }: { actions: Actions } = $props();

  let files = $state<Opening["quoted"]>();
  let toggle = $state<HTMLElement>();

  async function showOrHide(): Promise<void> {
    files = files ? undefined : await actions.previewFiles();
  }

  function tick(path: string, box: HTMLInputElement): void {
    if (box.checked) actions.withheld.delete(path);
    else actions.withheld.add(path);
  }

  function closeOnEscape({ key }: KeyboardEvent): void {
    if (key !== "Escape") return;
    files = undefined;
    toggle?.focus();
  }
</script>

<button bind:this={toggle} aria-expanded={!!files} onclick={showOrHide} onkeydown={closeOnEscape}>
  {$t("quoted.button")}
</button>
{#if files}
  <div class="menu quoted" role="group" aria-label={$t("quoted.button")}>
    <p class="muted">{$t(files.length > 0 ? "quoted.some" : "quoted.none")}</p>
    {#each files as { path, lines, whole } (path)}
      <label>
        <input
          type="checkbox"
          checked={!actions.withheld.has(path)}
          onclick={(event) => tick(path, event.currentTarget)}
          onkeydown={closeOnEscape}
        />
        <span>{path}</span>
        {#if !whole}<span class="muted">{lines.map((range) => range.join("–")).join(", ")}</span>{/if}
      </label>
    {/each}
  </div>
{/if}
