<script lang="ts">
  import type { DiffLine, FileDiff } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { CommentIcon, EditIcon } from "../parts/icons";
  import type { Match } from "./find";
  import { lineId, type Cell, type Item, type Row } from "./items";
  import { newNumber, type LineActions } from "./lines";
  import { piecesOf } from "./pieces";
  import { tokensOf, type Token } from "./syntax";
  import { isRespaced } from "./whitespace";

  const signs = { add: "+", remove: "−", context: "" };

  interface Props {
    item: Item & { kind: "rows" };
    /** The item's file, before it was arranged. */
    file: FileDiff;
    declined: boolean;
    /** The `lineId` of the selected line. */
    selected?: number;
    /** What the user is finding, and the match that they are at. */
    pattern?: RegExp;
    match?: Match;
    actions?: LineActions;
    onselect: (line: DiffLine) => void;
    onunfold: (line: DiffLine) => void;
  }

  let { item, file, declined, selected, pattern, match, actions, onselect, onunfold }: Props = $props();
  const usualEnding = $derived(file.line_ending?.toLowerCase() ?? "lf");

  /** A changed line names its ending if that is not the file's usual one. */
  function endingOf({ kind, ending }: DiffLine): string | undefined {
    if (kind === "context" || ending === usualEnding) return undefined;
    return ending === "none" ? t("diff.no_newline") : ending.toUpperCase();
  }

  function foundIn({ line, start, end }: Cell): Token[] {
    if (!pattern) return [];
    const from = Math.max(start - pattern.source.length, 0);
    return [...line.text.slice(from, end + pattern.source.length).matchAll(pattern)].map(({ index, 0: text }) => {
      const isCurrent = match?.line === line && match.start === from + index;
      return { start: from + index, end: from + index + text.length, style: isCurrent ? "found current" : "found" };
    });
  }

  /** The lines that end in this row. Side by side, a line of context stands there twice. */
  const endingIn = (row: Row) => [...new Set(row.flatMap((cell) => (cell?.last ? cell.line : [])))];
</script>

{#snippet fold(line: DiffLine, count: number)}
  {#if count > 0}
    <button type="button" class="fold" onclick={() => onunfold(line)}>{t("diff.folded", { count })}</button>
  {/if}
{/snippet}

<div class={["rows syntax mono", { declined }]}>
  {#each item.rows as row, index (index)}
    <div class="line">
      {#each row as cell, side (side)}
        {#if cell}
          {const { line } = $derived(cell)}
          {const numbers = $derived(row.length === 1 ? [line.old, line.new] : [side === 0 ? line.old : line.new])}
          {const ending = $derived(cell.last && endingOf(line))}
          {const pieces = $derived(piecesOf(cell, tokensOf(file.path, item.hunk, cell.index), foundIn(cell)))}
          <!-- N and P select a line by keyboard. -->
          <!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_static_element_interactions -->
          <div class={["cell", line.kind, { selected: lineId(line) === selected }]} onclick={() => onselect(line)}>
            {#each numbers as number, place (place)}<span class="number">{cell.first ? number : ""}</span>{/each}
            <span class="sign">{!cell.first ? "↪" : isRespaced(line) ? "≈" : signs[line.kind]}</span>
            <code>
              {@render fold(line, cell.folded)}{#each pieces as piece (piece)}<span class={piece.style}>
                  {piece.text}
                </span>{/each}{@render fold(line, cell.last ? line.text.length - cell.end : 0)}{#if ending}<span
                  class="ending"
                >
                  {ending}
                </span>{/if}
            </code>
            {#if actions && cell.last && lineId(line) === selected && (side > 0 || row[1]?.line !== line)}
              <button type="button" class="quiet action" onclick={() => actions.comment(file, line)}>
                <CommentIcon />{t("comment.add")}
              </button>
              {#if actions.canEdit(file)}
                <button
                  type="button"
                  class="quiet action"
                  onclick={() => actions.edit(file, newNumber(item.file, line))}
                >
                  <EditIcon />{t("editor.here")}
                </button>
              {/if}
            {/if}
          </div>
        {:else}
          <div class="cell absent"></div>
        {/if}
      {/each}
    </div>
    {#if actions}
      {#each endingIn(row) as line (line)}
        {@render actions.beneath(file, line)}
      {/each}
    {/if}
  {/each}
</div>

<style>
  .line,
  .cell {
    display: flex;
    line-height: 20px;
  }

  .cell {
    flex: 1 1 0;
    min-width: 0;
  }

  .cell + .cell {
    border-left: 1px solid var(--line);
  }

  .add {
    --mark: var(--good-mark);
    background: var(--good-soft);
  }

  .remove {
    --mark: var(--bad-mark);
    background: var(--bad-soft);
  }

  .absent {
    background: var(--panel);
  }

  .declined .add,
  .declined .remove {
    --mark: var(--hover);
    background: var(--panel);
  }

  .declined .add code {
    text-decoration: line-through;
  }

  .declined code span:not(.spelled) {
    color: var(--muted);
  }

  .number,
  .sign {
    flex: none;
    color: var(--muted);
    white-space: nowrap;
    -webkit-user-select: none;
    user-select: none;
  }

  .number {
    width: calc(var(--digits) * 1ch + 12px);
    font-size: 11px;
    text-align: right;
  }

  .sign {
    width: 24px;
    text-align: center;
  }

  code {
    flex: 1 1 0;
    min-width: 0;
    padding-right: 10px;
    white-space: break-spaces;
    tab-size: 4;
  }

  .word {
    border-radius: 2px;
    background: var(--mark);
  }

  .ending {
    margin-left: 10px;
    padding: 0 4px;
    border: 1px solid var(--edge);
    border-radius: 4px;
    color: var(--muted);
    font: 10px var(--sans);
    white-space: nowrap;
  }

  .found {
    border-radius: 2px;
    background: var(--warn-soft);
    box-shadow: 0 0 0 1px var(--warn);
  }

  .rows code span.current {
    background: var(--warn);
    color: var(--page);
  }

  .selected {
    box-shadow: inset 0 0 0 1px var(--accent);
  }

  button.action {
    align-self: start;
    gap: 4px;
    min-height: 20px;
    color: var(--accent);
    font: 12px var(--sans);
    outline-offset: -2px;
  }

  .fold {
    min-height: 18px;
    margin-inline: 4px;
    padding: 0 6px;
    font: 11px var(--sans);
  }
</style>
