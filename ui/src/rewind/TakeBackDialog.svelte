<!-- @component The preview of taking back a task, or `only` a file or a hunk of it. -->
<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import Diff from "../diff/Diff.svelte";
  import type { Settlement, TakeBack, TaskPiece } from "../generated/engine";
  import { changedBy } from "../i18n/codes";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import DialogActions from "../pages/history/DialogActions.svelte";
  import { spell } from "../parts/invisible";
  import Loaded from "../parts/Loaded.svelte";
  import Modal from "../parts/Modal.svelte";
  import Note from "../parts/Note.svelte";
  import Segments from "../parts/Segments.svelte";
  import Text from "../parts/Text.svelte";
  import { live } from "../state/live.svelte";
  import ConflictChoice from "./ConflictChoice.svelte";

  type View = "conflicts" | "effect" | "others";

  let { task, only, onclose }: { task: string; only: TaskPiece[] | null; onclose: () => void } = $props();
  const keep = new SvelteSet<string>();
  /** A choice holds only for the files as the user saw them. */
  let choices = $state.raw<{ fingerprint?: string; settled: Record<string, Settlement> }>({ settled: {} });
  const wanted = $derived<TakeBack>({
    only,
    keep: [...keep],
    settled: choices.settled,
    otherwise: null,
    fingerprint: null,
  });
  // The preview carries its own request, so what is done is what is on screen.
  const preview = live(async () => {
    const request = wanted;
    const shown = await ipc.previewTakeBack({ task, request });
    if (choices.fingerprint && choices.fingerprint !== shown.fingerprint) choices = { settled: {} };
    return { ...shown, request: { ...request, fingerprint: shown.fingerprint } };
  }, ["history"]);
  const work = $derived.by(() => {
    const shown = preview.value;
    if (!shown || preview.error || shown.conflicts.some(({ settled }) => !settled)) return undefined;
    const isCurrent = JSON.stringify({ ...shown.request, fingerprint: null }) === JSON.stringify(wanted);
    return isCurrent ? () => ipc.takeBack({ task, request: shown.request }) : undefined;
  });

  const views = $derived<View[]>([
    ...(preview.value?.conflicts.length ? ["conflicts" as const] : []),
    "effect",
    ...(preview.value?.others.length ? ["others" as const] : []),
  ]);
  let picked = $state<View>();
  const view = $derived(views.find((each) => each === picked) ?? views[0] ?? "effect");
  const scope = $derived(only?.[0] ? (only[0].hunk === null ? "file" : "hunk") : "task");

  function whose(path?: string): string {
    const others = preview.value?.others.filter(({ diff }) => path === undefined || diff.path === path) ?? [];
    return [...new Set(others.map(({ by }) => changedBy(by)))].join(t("take_back.and"));
  }

  function settle(id: string, side: Settlement) {
    choices = { fingerprint: preview.value?.fingerprint, settled: { ...choices.settled, [id]: side } };
  }
</script>

<Modal wide title={t(`take_back.title.${scope}`)} {onclose}>
  <Loaded from={preview}>
    {#snippet children({ files, during_command, conflicts, others })}
      {#if views.length > 1 || during_command.length > 0}
        <div class="bar stack">
          {#if during_command.length > 0}
            <Note tone="accent">
              <p>{t("rewind.during_command_hint")}</p>
              <div class="saved scrolling">
                {#each during_command as path, index (index)}
                  <label class="row mono">
                    <input
                      type="checkbox"
                      bind:checked={() => !keep.has(path), (on) => (on ? keep.delete(path) : keep.add(path))}
                    />
                    <Text text={path} />
                  </label>
                {/each}
              </div>
            </Note>
          {/if}
          {#if conflicts.length > 0}
            <Note tone="warn">{t("take_back.conflicts_hint", { count: conflicts.length })}</Note>
          {:else if others.length > 0}
            <Note tone="good"><Text text={t("take_back.keeps", { whose: whose() })} /></Note>
          {/if}
          {#if views.length > 1}
            <div>
              <Segments
                choices={views}
                name={(choice) => t(`take_back.view.${choice}`)}
                bind:chosen={() => view, (choice) => (picked = choice)}
              />
            </div>
          {/if}
        </div>
      {/if}
      {#if view === "conflicts"}
        <div class="fill scrolling">
          <div class="stack padded">
            {#each conflicts as conflict (conflict.id)}
              <ConflictChoice
                {conflict}
                whose={whose(conflict.path)}
                chosen={choices.settled[conflict.id]}
                onchoose={(side) => settle(conflict.id, side)}
              />
            {/each}
          </div>
        </div>
      {:else if view === "others"}
        <Diff files={others.map(({ diff }) => diff)}>
          {#snippet extra(file)}
            {const by = $derived(others.find(({ diff }) => diff === file)?.by)}
            {#if by}<span class="badge accent">{spell(t("take_back.by", { whose: changedBy(by) }))}</span>{/if}
          {/snippet}
        </Diff>
      {:else if files.length > 0}
        <Diff {files}>
          {#snippet extra({ path, from })}
            {const names = $derived(whose(from ?? path))}
            {#if names}<span class="badge accent">{spell(t("take_back.also_by", { whose: names }))}</span>{/if}
          {/snippet}
        </Diff>
      {:else}
        <p class="fill padded muted">{t("rewind.no_difference")}</p>
      {/if}
    {/snippet}
  </Loaded>
  <DialogActions verb={t("rewind.undo")} done={t("take_back.done")} {work} {onclose} />
</Modal>

<style>
  .saved {
    max-height: 84px;
    padding: 3px;
  }
</style>
