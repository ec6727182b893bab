<script lang="ts">
  import type { RuleEntry, Verdict } from "../../generated/engine";
  import { originName } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import IconButton from "../../parts/IconButton.svelte";
  import { CloseIcon } from "../../parts/icons";
  import { spell } from "../../parts/invisible";
  import Section from "../../parts/Section.svelte";
  import Text from "../../parts/Text.svelte";
  import { Task } from "../../state/task.svelte";
  import VerdictBadge from "./VerdictBadge.svelte";

  /** In the order in which they are applied. */
  const verdicts: Verdict[] = ["deny", "ask", "allow"];

  let { project, rules }: { project: string; rules: RuleEntry[] } = $props();
  const task = new Task();
  let verdict = $state<Verdict>("deny");
  let rule = $state("");

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (await task.run(() => ipc.addRule({ project, verdict, rule: rule.trim() }))) rule = "";
  }
</script>

<Section title={t("rules.title")} hint={t("rules.hint")}>
  <ul class="card divided">
    {#each verdicts.flatMap((verdict) => rules.filter((entry) => entry.verdict === verdict)) as entry, index (index)}
      {const { id } = $derived(entry)}
      <li class="row wrapping">
        <VerdictBadge verdict={entry.verdict} />
        <code class={["grow", { muted: !entry.active }]}><Text text={entry.rule} /></code>
        {#if !entry.active}<span class="badge neutral">{t("rules.inactive")}</span>{/if}
        <span class="muted small"><Text text={originName(entry.origin)} /></span>
        {#if id !== null}
          <IconButton
            icon={CloseIcon}
            label={t("rules.remove", { rule: spell(entry.rule) })}
            onclick={() => task.run(() => ipc.removeRule({ project, id }))}
          />
        {/if}
      </li>
    {:else}
      <li class="row muted">{t("rules.none")}</li>
    {/each}
  </ul>
  <form class="row wrapping" {onsubmit}>
    <select aria-label={t("rules.verdict")} bind:value={verdict}>
      {#each verdicts as choice (choice)}<option value={choice}>{t(`verdict.${choice}`)}</option>{/each}
    </select>
    <input
      class="grow mono"
      type="text"
      spellcheck="false"
      aria-label={t("rules.new")}
      placeholder={t("rules.example")}
      bind:value={rule}
    />
    <button disabled={!rule.trim()}>{t("rules.add")}</button>
  </form>
  <ErrorNote error={task.error} />
</Section>

<style>
  li {
    min-height: 39px;
    padding-block: 6px;
  }
</style>
