<!-- @component One place where an undo meets other work: the two outcomes side by side, and the choice between them. -->
<script lang="ts">
  import type { Conflict, Settlement } from "../generated/engine";
  import { size } from "../i18n/format";
  import { t } from "../i18n/language.svelte";
  import Text from "../parts/Text.svelte";

  const MAX_LINES = 200;
  const MAX_LINE_LENGTH = 2000;

  interface Props {
    conflict: Conflict;
    whose: string;
    chosen: Settlement | undefined;
    onchoose: (side: Settlement) => void;
  }

  let { conflict, whose, chosen, onchoose }: Props = $props();
  const id = $props.id();
  const { diff, kind, path } = $derived(conflict);
  const lines = $derived(diff.hunks.flatMap((hunk) => hunk.lines));
  const sides = $derived([
    { side: "keep", own: "remove", exists: diff.action !== "create", bytes: diff.old_size },
    { side: "take_back", own: "add", exists: diff.action !== "delete", bytes: diff.new_size },
  ] as const);
</script>

<div class="card" role="radiogroup" aria-labelledby={id}>
  <div class="head row wrapping" {id}>
    <strong class="mono"><Text text={path} /></strong>
    <span class="grow muted">{t(`conflict.${kind}`)}</span>
    {#if whose}<span class="badge accent"><Text text={t("take_back.also_by", { whose })} /></span>{/if}
  </div>
  <div class="sides">
    {#each sides as { side, own, exists, bytes } (side)}
      {const shown = $derived(lines.filter((line) => line.kind === "context" || line.kind === own))}
      <div class="side">
        <label class={["row", { chosen: chosen === side }]}>
          <input type="radio" name={id} checked={chosen === side} onchange={() => onchoose(side)} />
          {t(`conflict.${side}`)}
        </label>
        {#if !exists}
          <p class="padded muted">{t("conflict.no_file")}</p>
        {:else if diff.hunks.length === 0}
          <p class="padded muted">
            {bytes === null ? t("conflict.no_text") : t("conflict.bytes", { size: size(bytes) })}
          </p>
        {:else}
          {#each shown.slice(0, MAX_LINES) as line, index (index)}
            <div class={["line mono", { own: line.kind === own }]}>
              <span class="number muted">{side === "keep" ? line.old : line.new}</span>
              <pre class="grow"><Text text={line.text.slice(0, MAX_LINE_LENGTH)} />{line.text.length > MAX_LINE_LENGTH
                  ? "…"
                  : ""}</pre>
            </div>
          {/each}
          {#if shown.length > MAX_LINES}
            <p class="padded muted">{t("diff.more", { count: shown.length - MAX_LINES })}</p>
          {/if}
        {/if}
      </div>
    {/each}
  </div>
</div>

<style>
  .card {
    overflow: hidden;
  }

  .head {
    padding: 8px 12px;
    background: var(--panel);
  }

  strong {
    font-weight: 600;
  }

  .sides {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    border-top: 1px solid var(--line);
  }

  .side + .side {
    border-left: 1px solid var(--line);
  }

  label {
    padding: 7px 12px;
    border-bottom: 1px solid var(--line);
    font-weight: 500;
    cursor: pointer;
  }

  input {
    accent-color: var(--accent);
  }

  .chosen {
    background: var(--accent-soft);
  }

  .line {
    display: flex;
    gap: 12px;
    line-height: 20px;
  }

  .own {
    background: var(--warn-soft);
    box-shadow: inset 3px 0 var(--warn);
  }

  .number {
    flex: none;
    min-width: 40px;
    font-size: 11px;
    text-align: right;
  }
</style>
