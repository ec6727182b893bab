<!-- @component Files with their diffs, of any size. `Keys` lists the keys that move through them. -->
<script lang="ts">
  import { tick, type Snippet } from "svelte";
  import type { DiffLine, Failure, FileDiff } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { asFailure } from "../ipc/failure";
  import ErrorNote from "../parts/ErrorNote.svelte";
  import { isTyping } from "../parts/keys";
  import { isExhausted } from "./context";
  import FileHead from "./FileHead.svelte";
  import FileList from "./FileList.svelte";
  import { patternOf, type Match } from "./find";
  import FindBar from "./FindBar.svelte";
  import HunkHead from "./HunkHead.svelte";
  import { itemsOf, lineId, type Item } from "./items";
  import { layout } from "./layout.svelte";
  import { newNumber, type LineActions, type Selection } from "./lines";
  import { Reading } from "./reading.svelte";
  import Rows from "./Rows.svelte";
  import { shortPaths } from "./short-paths";
  import type { Ticks } from "./ticks";
  import Tools from "./Tools.svelte";
  import { Viewport } from "./viewport.svelte";

  interface Props {
    files: FileDiff[];
    ticks?: Ticks;
    /** Stands in each file's head. */
    extra?: Snippet<[FileDiff, number]>;
    /** Stands in each hunk's head, and is given the hunk's index. */
    hunkExtra?: Snippet<[FileDiff, number]>;
    /** Lets the user's place and arrangement outlive these `files`. */
    reading?: Reading;
    /** Gives the way to load a file's whole new text, for more context, if there is one. */
    textOf?: (file: FileDiff) => (() => Promise<string>) | undefined;
    actions?: LineActions;
  }

  let { files, ticks, extra, hunkExtra, reading: lasting, textOf, actions }: Props = $props();

  let root: HTMLElement;
  let findBar = $state<FindBar>();
  let width = $state(0);
  let finding = $state(false);
  let query = $state("");
  let error = $state.raw<Failure>();
  const reading = $derived(lasting ?? (files && new Reading()));
  const viewport = $derived(files && new Viewport(reading));
  const shown = $derived(files.map((file) => reading.arranged(file)));
  const paths = $derived(shortPaths(files.map(({ path }) => path)));
  const pattern = $derived(finding ? patternOf(query) : undefined);
  /** The key of the item that the user went to, until they scroll by hand. The last ones cannot reach the top edge. */
  let cursorKey = $derived<string | undefined>(viewport && undefined);
  let selection = $derived<Selection | undefined>(viewport && undefined);
  let match = $derived<Match | undefined>(pattern && undefined);
  let focusPending = $state(false);
  const cursor = $derived(cursorKey ? viewport.items.findIndex(({ key }) => key === cursorKey) : -1);
  const current = $derived(viewport.items[cursor < 0 ? viewport.top : cursor]?.at ?? 0);
  const digits = $derived.by(() => {
    const lasts = shown.map((file) => file.hunks.at(-1)?.lines.at(-1));
    return String(lasts.reduce((max, line) => Math.max(max, line?.old ?? 0, line?.new ?? 0), 10)).length;
  });

  const loaderOf = (file: FileDiff) => (file.action === "create" ? undefined : textOf?.(file));

  $effect.pre(() => {
    const isCollapsed = (file: FileDiff, at: number) => reading.isCollapsed(files[at] ?? file);
    const headsHunk = (file: FileDiff, at: number) => Boolean(file.headings[0] || loaderOf(files[at] ?? file));
    viewport.show(itemsOf(shown, layout(), { isCollapsed, headsHunk, isUnfolded: reading.isUnfolded }));
  });

  function go(index: number) {
    if (index < 0) return;
    cursorKey = viewport.items[index]?.key;
    selection = undefined;
    viewport.scrollTo(index);
  }

  const pick = (at: number) => go(viewport.items.findIndex((item) => item.at === at));

  /** What shows more lines around a hunk. It is `null` once there are none. */
  function widener(at: number, number: number): (() => void) | null | undefined {
    const file = files[at];
    const load = file && loaderOf(file);
    if (!file || !load) return undefined;
    const context = reading.contextOf(file);
    if (context && isExhausted(shown[at]?.hunks ?? [], number, context)) return null;
    return () => {
      // The hunk's rows are about to be divided afresh, and its head stays.
      cursorKey = viewport.items.find((item) => item.kind === "hunk" && item.at === at && item.number === number)?.key;
      reading.widen(file, number, load).catch((thrown) => (error = asFailure(thrown)));
    };
  }

  const holds = (item: Item, at: number, line: DiffLine, offset: number) =>
    item.at === at &&
    item.kind === "rows" &&
    item.rows.some((row) => row.some((cell) => cell?.line === line && (cell.last || offset < cell.end)));

  /** Brings a line into view, and scrolls no further than it must. */
  async function select(at: number, line: DiffLine, offset = 0) {
    selection = { at, id: lineId(line) };
    const index = viewport.items.findIndex((item) => holds(item, at, line, offset));
    cursorKey = viewport.items[index]?.key;
    const isDrawn = viewport.visible.some((item) => item.index === index);
    if (!isDrawn && index >= 0) viewport.scrollTo(index, "center");
    await tick();
    if (isDrawn)
      (root.querySelector(".current") ?? root.querySelector(".selected"))?.scrollIntoView({ block: "nearest" });
  }

  async function showMatch(next: Match) {
    const file = files[next.at];
    if (!file) return;
    match = next;
    if (!next.line) return pick(next.at);
    reading.setCollapsed(file, false);
    reading.unfold(file, next.line);
    // The items follow in one turn, and the viewport goes back to its place in the next.
    await tick();
    await tick();
    await select(next.at, next.line, next.start);
  }

  const linesAt = (at: number) => shown[at]?.hunks.flatMap(({ lines }) => lines) ?? [];

  /** The selected line, or else the first change of the hunk that the user is at. */
  function lineAtHand(): DiffLine | undefined {
    if (selection?.at === current) return linesAt(current).find((line) => lineId(line) === selection?.id);
    const item = viewport.items[cursor < 0 ? viewport.top : cursor];
    const lines = (item?.kind === "file" ? item.file.hunks[0] : item?.hunk)?.lines;
    return lines?.find(({ kind }) => kind !== "context") ?? lines?.[0];
  }

  function moveLine(step: number) {
    const line = lineAtHand();
    const lines = linesAt(current);
    const next = selection && line ? lines[lines.indexOf(line) + step] : line;
    if (next) void select(current, next);
  }

  function moveStop(forwards: boolean) {
    const { items, top } = viewport;
    const from = cursor >= 0 ? cursor : top - Number(forwards);
    const isStop = (item: Item, index: number) => item.kind !== "rows" && (forwards ? index > from : index < from);
    go(forwards ? items.findIndex(isStop) : items.findLastIndex(isStop));
    focusPending = true;
  }

  async function find() {
    finding = true;
    await tick();
    findBar?.focus();
  }

  function stopFinding() {
    finding = false;
    root.querySelector<HTMLElement>(".lines")?.focus();
  }

  /** Says whether the key means something here. */
  function press(code: string, file: FileDiff): boolean {
    const line = lineAtHand();
    const item = viewport.items[cursor < 0 ? viewport.top : cursor];
    if (code === "KeyJ" || code === "KeyK") moveStop(code === "KeyJ");
    else if (code === "KeyN" || code === "KeyP") moveLine(code === "KeyN" ? 1 : -1);
    else if (code === "KeyM") widener(current, item?.kind === "file" ? 0 : (item?.number ?? 0))?.();
    else if (code === "KeyX" || code === "KeyV") {
      pick(current);
      if (code === "KeyX") reading.setCollapsed(file, !reading.isCollapsed(file));
      else reading.setViewed(file, !reading.isViewed(file));
    } else if (code === "KeyC" && actions && line) {
      void select(current, line);
      actions.comment(file, line);
    } else if (code === "KeyE" && actions?.canEdit(file)) actions.edit(file, newNumber(shown[current] ?? file, line));
    else return false;
    return true;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.altKey || document.querySelector("dialog[open]") !== root.closest("dialog")) return;
    const file = files[current];
    if (event.ctrlKey || event.metaKey) {
      if (event.code !== "KeyF") return;
      event.preventDefault();
      void find();
    } else if (isTyping(event) || !file) return;
    else if (/^(Page|Arrow|Home|End)/.test(event.key)) cursorKey = undefined;
    else if (press(event.code, file)) event.preventDefault();
  }

  async function takeFocus(element: HTMLElement) {
    await tick();
    (element.querySelector<HTMLElement>("input.tick") ?? element).focus({ preventScroll: true });
    focusPending = false;
  }
</script>

<svelte:window {onkeydown} />

<div class="diff" bind:this={root} bind:clientWidth={width}>
  {#if files.length > 1 && width >= 760}
    <FileList {files} {paths} {ticks} {reading} {current} onpick={pick} />
  {/if}
  <div class="pane">
    <Tools
      {files}
      {shown}
      {paths}
      {ticks}
      {reading}
      {current}
      picks={files.length > 1 && width > 0 && width < 760}
      scrolled={viewport.top > 0}
      editable={actions !== undefined}
      onpick={pick}
      onfind={find}
    />
    {#if finding}
      <FindBar bind:this={findBar} bind:query files={shown} {pattern} onshow={showMatch} onclose={stopFinding} />
    {/if}
    <ErrorNote {error} />
    {#key viewport}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
      <div
        class="lines scrolling"
        role="group"
        aria-label={t("diff.label")}
        tabindex="0"
        style:--digits={digits}
        onwheel={() => (cursorKey = undefined)}
        onpointerdown={() => (cursorKey = undefined)}
        onscroll={viewport.notePlace}
        {@attach viewport.scroller}
      >
        <div class="canvas" style:height="{viewport.height}px">
          {#each viewport.visible as { index, key, start } (key)}
            {const item = $derived(viewport.items[index])}
            {const file = $derived(item && files[item.at])}
            <div
              class="item"
              tabindex="-1"
              data-index={index}
              style:top="{start}px"
              {@attach viewport.measured}
              {@attach (element) => {
                if (focusPending && index === cursor) void takeFocus(element);
              }}
            >
              {#if file && item?.kind === "file"}
                <FileHead {file} at={item.at} {ticks} {reading} {extra} />
              {:else if file && item?.kind === "hunk"}
                <HunkHead
                  {file}
                  at={item.at}
                  number={item.number}
                  {ticks}
                  extra={hunkExtra}
                  onwiden={widener(item.at, item.number)}
                />
              {:else if file && item?.kind === "rows"}
                <Rows
                  {item}
                  {file}
                  {actions}
                  {pattern}
                  {match}
                  declined={ticks?.hunk(item.at, item.number) === false}
                  selected={selection?.at === item.at ? selection.id : undefined}
                  onselect={(line) => {
                    selection = { at: item.at, id: lineId(line) };
                    cursorKey = item.key;
                  }}
                  onunfold={(line) => reading.unfold(file, line)}
                />
              {/if}
            </div>
          {/each}
        </div>
      </div>
    {/key}
  </div>
</div>

<style>
  .diff {
    display: flex;
    flex: 1 1 0;
    min-height: 180px;
  }

  .pane {
    display: flex;
    flex: 1 1 0;
    flex-direction: column;
    min-width: 0;
  }

  .lines {
    flex: 1 1 0;
    overflow-anchor: none;
  }

  .canvas {
    position: relative;
  }

  .item {
    position: absolute;
    width: 100%;
  }

  @media (max-height: 460px), (max-width: 620px) {
    .diff {
      min-height: 75vh;
    }
  }
</style>
