<!-- @component Finds a text in all of a diff, also in what is collapsed or not drawn. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { FileDiff } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import IconButton from "../parts/IconButton.svelte";
  import { CloseIcon, DownIcon, UpIcon } from "../parts/icons";
  import { matchesIn, MAX_MATCHES, type Match } from "./find";

  interface Props {
    query: string;
    pattern: RegExp | undefined;
    files: FileDiff[];
    onshow: (match: Match) => void;
    onclose: () => void;
  }

  let { query = $bindable(), pattern, files, onshow, onclose }: Props = $props();
  let input: HTMLInputElement;
  let index = $state(0);
  const matches = $derived(pattern ? matchesIn(files, pattern) : []);
  const total = $derived(matches.length < MAX_MATCHES ? matches.length : `${MAX_MATCHES}+`);

  export const focus = () => (input.focus(), input.select());

  function show(wanted: number) {
    index = (wanted + matches.length) % Math.max(matches.length, 1);
    const match = matches[index];
    if (match) onshow(match);
  }

  $effect(() => {
    if (pattern) untrack(() => show(0));
  });

  function onkeydown(event: KeyboardEvent) {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === "Escape") onclose();
    else show(index + (event.shiftKey ? -1 : 1));
  }

  const stepper = (step: number) => (matches.length > 0 ? () => show(index + step) : undefined);
</script>

<div class="find row small">
  <input
    class="grow"
    type="text"
    spellcheck="false"
    aria-label={t("diff.find")}
    placeholder={t("diff.find")}
    bind:this={input}
    bind:value={query}
    {onkeydown}
  />
  <span class="muted" role="status">
    {#if matches.length > 0}
      {t("diff.match", { number: Math.min(index + 1, matches.length), total })}
    {:else if pattern}
      {t("diff.no_match")}
    {/if}
  </span>
  <IconButton icon={UpIcon} label={t("diff.previous_match")} onclick={stepper(-1)} />
  <IconButton icon={DownIcon} label={t("diff.next_match")} onclick={stepper(1)} />
  <IconButton icon={CloseIcon} label={t("diff.stop_finding")} onclick={onclose} />
</div>

<style>
  .find {
    flex: none;
    gap: 4px;
    padding: 5px 12px;
    border-bottom: 1px solid var(--line);
  }

  span {
    flex: none;
    padding-inline: 4px;
  }
</style>
