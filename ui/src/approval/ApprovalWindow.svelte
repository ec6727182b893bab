<!-- @component The waiting questions, one at a time. -->
<script lang="ts">
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import { onNews } from "../ipc/events";
  import IconButton from "../parts/IconButton.svelte";
  import { NextIcon, PreviousIcon } from "../parts/icons";
  import Loaded from "../parts/Loaded.svelte";
  import { choiceAmong } from "../state/choice.svelte";
  import { live } from "../state/live.svelte";
  import { followStatus } from "../state/status.svelte";
  import { draftsKept } from "./drafts";
  import Question from "./Question.svelte";

  followStatus();
  const waiting = live(ipc.approvals, ["approvals"]);
  const heads = $derived(waiting.value ?? []);
  const choice = choiceAmong(() => heads);
  const head = $derived(choice.current);
  const place = $derived(head ? heads.indexOf(head) : 0);

  async function turnToWanted() {
    const wanted = await ipc.wantedApproval();
    if (wanted !== null) choice.choose(wanted);
  }

  $effect(() => {
    void turnToWanted();
    return onNews((news) => {
      if (news.kind === "refresh") void turnToWanted();
    });
  });

  function turnTo(index: number) {
    const id = heads[index]?.id;
    return id === undefined ? undefined : () => choice.choose(id);
  }

  function onkeydown(event: KeyboardEvent) {
    const isTaken = event.isComposing || event.defaultPrevented || document.querySelector("dialog[open]");
    const closesWindow = event.key === "Escape" && !isTaken;
    if (closesWindow) void draftsKept().then(ipc.postpone);
  }
</script>

<svelte:window {onkeydown} />

{#snippet queue()}
  {#if heads.length > 1}
    <div class="row muted small">
      <IconButton icon={PreviousIcon} label={t("approval.previous")} onclick={turnTo(place - 1)} />
      {t("approval.place", { number: place + 1, total: heads.length })}
      <IconButton icon={NextIcon} label={t("approval.next")} onclick={turnTo(place + 1)} />
    </div>
  {/if}
{/snippet}

<main class="scrolling">
  <Loaded from={waiting}>
    {#if head}
      {#key `${head.id} ${head.revision}`}
        <Question id={head.id} {queue} />
      {/key}
    {/if}
  </Loaded>
</main>

<style>
  main {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
</style>
