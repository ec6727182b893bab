<!-- @component A step's diff, with the ways to edit it and to comment on it. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Diff from "../diff/Diff.svelte";
  import { lineId } from "../diff/items";
  import { newNumber } from "../diff/lines";
  import type { Ticks } from "../diff/ticks";
  import type { DiffLine, FileDiff, Step } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import IconButton from "../parts/IconButton.svelte";
  import { EditIcon, UndoIcon } from "../parts/icons";
  import { spell } from "../parts/invisible";
  import type { Draft, LineComment } from "../state/draft.svelte";
  import type { Amending } from "./amending.svelte";
  import CommentBox from "./CommentBox.svelte";
  import { commentOn, lineOf } from "./comments";
  import { readingOf } from "./drafts";

  let { step, draft, ticks, amending }: { step: Step; draft: Draft; ticks: Ticks; amending: Amending } = $props();

  const reading = untrack(() => readingOf(draft));
  const editable = $derived(new Set(step.problem ? [] : step.editable));
  const comments = $derived(draft.fields.comments);
  /** The comments as they stand in this revision. Those that were made before it may have lost their lines. */
  const lost = untrack(() => {
    const lines = comments.map((comment) => lineOf(comment, step.files));
    const moved = comments.map((comment, index) => ({
      ...comment,
      id: lines[index] ? lineId(lines[index]) : comment.id,
    }));
    if (moved.some(({ id }, index) => id !== comments[index]?.id))
      queueMicrotask(() => draft.change({ comments: moved }));
    return new Set(moved.filter((_, index) => !lines[index]).map(nameOf));
  });
  let focusing = $state<string>();

  function nameOf({ path, id, hash }: LineComment): string {
    return `${id} ${hash} ${path}`;
  }

  const canEdit = (file: FileDiff) => file.action !== "delete" && editable.has(file.path);
  const edit = ({ path }: FileDiff, line: number) => amending.openFile(path, line);
  const textOf = (file: FileDiff) => (canEdit(file) ? async () => (await amending.textOf(file.path)).text : undefined);

  function comment(file: FileDiff, line: DiffLine) {
    const fresh = commentOn(file, line);
    if (!comments.map(nameOf).includes(nameOf(fresh))) draft.change({ comments: [...comments, fresh] });
    focusing = nameOf(fresh);
  }

  function change(name: string, text?: string) {
    const changed = (other: LineComment) =>
      nameOf(other) !== name ? other : text === undefined ? [] : { ...other, text };
    draft.change({ comments: comments.flatMap(changed) });
  }

  function takesFocus(name: string): boolean {
    if (focusing !== name) return false;
    queueMicrotask(() => (focusing = undefined));
    return true;
  }
</script>

{#snippet box(comment: LineComment, apart: boolean)}
  {const name = $derived(nameOf(comment))}
  <CommentBox {comment} {apart} takesFocus={() => takesFocus(name)} onchange={(text) => change(name, text)} />
{/snippet}

{#snippet beneath(file: FileDiff, line: DiffLine)}
  {const found = $derived(
    comments.find((other) => other.id === lineId(line) && other.path === file.path && !lost.has(nameOf(other))),
  )}
  {#if found}{@render box(found, false)}{/if}
{/snippet}

<Diff files={step.files} {ticks} {reading} {textOf} actions={{ canEdit, edit, comment, beneath }}>
  {#snippet extra(file)}
    {const path = $derived(spell(file.path))}
    {#if step.edited.includes(file.path)}
      <span class="badge accent">{t("editor.edited")}</span>
      <IconButton
        icon={UndoIcon}
        label={t("editor.restore_file", { path })}
        onclick={() => amending.restore({ kind: "restore_file", path: file.path })}
      />
    {/if}
    {#if canEdit(file)}
      <button
        class="quiet small"
        aria-label="{t('editor.open')} {path}"
        onclick={() => edit(file, newNumber(file, undefined))}
      >
        <EditIcon />{t("editor.open")}
      </button>
    {/if}
  {/snippet}
</Diff>
{#if lost.size > 0}
  <div class="lost scrolling" tabindex="-1">
    {#each comments.filter((other) => lost.has(nameOf(other))) as other (nameOf(other))}{@render box(
        other,
        true,
      )}{/each}
  </div>
{/if}

<style>
  .lost {
    flex: none;
    max-height: 20vh;
  }
</style>
