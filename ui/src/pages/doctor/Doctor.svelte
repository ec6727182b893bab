<!-- @component The checks of `codedrop doctor`. The engine words them, so that both say the same. -->
<script lang="ts">
  import type { Checkup } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import CopyButton from "../../parts/CopyButton.svelte";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import { FolderOpenIcon } from "../../parts/icons";
  import Section from "../../parts/Section.svelte";
  import { Task } from "../../state/task.svelte";
  import { attempt } from "../../state/toast.svelte";
  import CheckRow from "./CheckRow.svelte";

  // The checks start programs, so they do not run again at every refresh.
  const task = new Task();
  let checkup = $state.raw<Checkup>();
  const check = () => task.run(async () => (checkup = await ipc.checkup()));
  void check();
</script>

<div class="sheet">
  <div>
    <h1>{t("nav.doctor")}</h1>
    <p class="muted">{t("doctor.hint")}</p>
  </div>
  <div class="stack">
    <div class="row wrapping">
      <h2 class="grow"><span role="status">{task.busy ? t("doctor.checking") : checkup?.conclusion}</span></h2>
      <button onclick={check}>{t("doctor.again")}</button>
      {#if checkup}<CopyButton text={checkup.text} label={t("doctor.copy")} />{/if}
    </div>
    <ErrorNote error={task.error} />
    {#if checkup}
      <div class="card divided" role="list" aria-busy={task.busy}>
        {#each checkup.checks as check, index (index)}<CheckRow {check} />{/each}
      </div>
    {/if}
  </div>
  <Section title={t("doctor.logs")}>
    <div class="card padded row wrapping">
      <p class="grow muted">{t("doctor.logs_hint")}</p>
      <button onclick={() => attempt(() => ipc.reveal({ folder: "logs" }))}>
        <FolderOpenIcon />{t("doctor.reveal")}
      </button>
    </div>
  </Section>
</div>
