<script lang="ts">
  import type { Readable } from "svelte/store";
  import type { Turn } from "../generated/bridge";
  import { isKnown, t } from "../i18n";
  import type { Actions } from "../loop/actions";
  import type { Source } from "./cards";

  interface Props {
    turn: Readable<Turn>;
    index: number;
    source: Readable<Source>;
    showSource: (isShown: boolean) => void;
    actions: Actions;
  }

  const { turn, index, source, showSource, actions }: Props = $props();

  const TONES = {
    running: "busy",
    waiting: "warn",
    ok: "good",
    partial: "warn",
    error: "bad",
    denied: "bad",
    skipped: "",
    queued: "",
    stopped: "",
  };

  let open = $state(false);
  const call = $derived($turn.calls[index]);
  const result = $derived($turn.results[index]);
  const outcome = $derived(outcomeOf($turn));
  const isLast = $derived(index === $turn.calls.length - 1);

  function outcomeOf({ state, results, acting, stopped }: Turn): keyof typeof TONES {
    if (stopped?.includes(index)) return "stopped";
    if (result) return result.partial ? "partial" : result.status;
    if (state === "done") return "skipped";
    // An older app does not say how many calls are running.
    return state === "running" && index >= results.length + (acting || 1) ? "queued" : state;
  }
</script>

<div class="card" data-outcome={outcome}>
  <details bind:open>
    <summary class={TONES[outcome]}>
      <span class="dot"></span>
      <code>{call?.tool}</code>
      <span class="subject muted">{call?.summary}</span>
      <span class="state">{isKnown(`card.${outcome}`) ? $t(`card.${outcome}`) : outcome}</span>
    </summary>
    {#if open}<pre>{result?.output || $t(result || $turn.state === "done" ? "card.noOutput" : "card.notYet")}</pre>{/if}
    {#if $source !== "none"}
      <p class="source">
        <button class="link" onclick={() => showSource($source !== "shown")}>
          {$t($source === "shown" ? "card.hideSource" : "card.showSource")}
        </button>
      </p>
    {/if}
  </details>
  {#if isLast && $turn.undo !== "none"}
    <footer>
      {#if $turn.source === "page"}<span class="muted">{$t("card.fromPage")}</span>{/if}
      {#if $turn.undo === "available"}
        <button class="link" onclick={() => actions.undo($turn.id)}>{$t("card.undo")}</button>
      {:else if $turn.undo === "asking" || $turn.undo === "undone"}
        <span class="muted">{$t($turn.undo === "asking" ? "status.undoApproval" : "card.undone")}</span>
      {/if}
    </footer>
  {/if}
</div>
