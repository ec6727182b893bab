<script lang="ts">
  import Diff from "../diff/Diff.svelte";
  import { changeTitle } from "../i18n/codes";
  import { moment } from "../i18n/format";
  import { t } from "../i18n/language.svelte";
  import Note from "../parts/Note.svelte";
  import Segments from "../parts/Segments.svelte";
  import Text from "../parts/Text.svelte";
  import type { RewindForm } from "./form.svelte";

  const MAX_LISTED = 3;

  let { form }: { form: RewindForm } = $props();
  const { changes, conflicts, files, during_command } = $derived(form.preview);
  let shown = $state<"effect" | "since">("effect");
</script>

<div class="bar stack">
  <ul>
    {#each changes.slice(0, MAX_LISTED) as change (change.id)}
      <li class="row">
        <span class="grow clipped"><Text text={changeTitle(change)} lines /></span>
        <span class="muted small">{moment(change.created_at)}</span>
      </li>
    {/each}
    {#if changes.length > MAX_LISTED}<li class="muted">
        {t("diff.more", { count: changes.length - MAX_LISTED })}
      </li>{/if}
  </ul>
  {#if during_command.length > 0}<Note tone="accent">{t("rewind.during_command_hint")}</Note>{/if}
  {#if conflicts.length > 0}
    <Note tone="warn">
      <p>{t("rewind.conflicts", { count: conflicts.length })}</p>
      <label class="row">
        <input type="checkbox" checked={form.force} onchange={(event) => form.setForce(event.currentTarget.checked)} />
        {t("rewind.force")}
      </label>
      {#snippet action()}
        <Segments choices={["effect", "since"]} name={(choice) => t(`rewind.${choice}`)} bind:chosen={shown} />
      {/snippet}
    </Note>
  {/if}
</div>
{#if shown === "since" && conflicts.length > 0}
  <Diff files={conflicts} />
{:else if files.length > 0}
  <Diff {files} ticks={form.ticks}>
    {#snippet extra(file)}
      {#if conflicts.some(({ path }) => path === file.path)}<span class="badge warn">{t("rewind.conflict")}</span>{/if}
      {#if form.ticks.offersFile(file)}<span class="badge accent">{t("rewind.during_command")}</span>{/if}
    {/snippet}
  </Diff>
{:else}
  <p class="fill padded muted">{t("rewind.no_difference")}</p>
{/if}
