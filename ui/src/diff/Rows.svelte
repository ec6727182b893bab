<script lang="ts">
  import type { DiffLine } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import type { Item } from "./items";
  import { piecesOf } from "./pieces";
  import { tokensOf } from "./syntax";

  const signs = { add: "+", remove: "−", context: "" };

  let { item, declined }: { item: Item & { kind: "rows" }; declined: boolean } = $props();
  const usualEnding = $derived(item.file.line_ending?.toLowerCase() ?? "lf");

  /** A changed line names its ending if that is not the file's usual one. */
  function endingOf({ kind, ending }: DiffLine): string | undefined {
    if (kind === "context" || ending === usualEnding) return undefined;
    return ending === "none" ? t("diff.no_newline") : ending.toUpperCase();
  }
</script>

<div class={["rows mono", { declined }]}>
  {#each item.rows as row, index (index)}
    <div class="line">
      {#each row as cell, side (side)}
        {#if cell}
          {const { line } = $derived(cell)}
          {const numbers = $derived(row.length === 1 ? [line.old, line.new] : [side === 0 ? line.old : line.new])}
          {const ending = $derived(cell.end === line.text.length && endingOf(line))}
          <div class="cell {line.kind}">
            {#each numbers as number, place (place)}<span class="number">{cell.start === 0 ? number : ""}</span>{/each}
            <span class="sign">{cell.start === 0 ? signs[line.kind] : "↪"}</span>
            <code>
              {#each piecesOf(cell, tokensOf(item.file.path, item.hunk, cell.index)) as piece (piece)}<span
                  class={piece.style}
                >
                  {piece.text}
                </span>{/each}{#if ending}<span class="ending">{ending}</span>{/if}
            </code>
          </div>
        {:else}
          <div class="cell absent"></div>
        {/if}
      {/each}
    </div>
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

  .keyword {
    color: var(--code-keyword);
  }

  .string {
    color: var(--code-string);
  }

  .literal {
    color: var(--code-literal);
  }

  .name {
    color: var(--code-name);
  }

  .type {
    color: var(--code-type);
  }

  .comment {
    color: var(--muted);
  }
</style>
