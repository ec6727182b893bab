<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Loaded from "../../parts/Loaded.svelte";
  import Note from "../../parts/Note.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import CheckCommand from "./CheckCommand.svelte";
  import Modes from "./Modes.svelte";
  import Rules from "./Rules.svelte";
  import TrialBox from "./TrialBox.svelte";
  import TrustPrompt from "./TrustPrompt.svelte";
  import Warnings from "./Warnings.svelte";

  let { project }: { project: string } = $props();
  const permissions = live(() => ipc.permissions({ project }), ["projects", "approvals"]);
</script>

<Loaded from={permissions}>
  {#snippet children({ mode, mode_origin, rules, trust, problems })}
    <div class="fill scrolling">
      <div class="sheet">
        {#if problems.length > 0}
          <Note tone="bad">
            <p>{t("error.bad_settings")}</p>
            {#each problems as problem, index (index)}<pre><Text text={problem} lines /></pre>{/each}
          </Note>
        {/if}
        <Warnings {project} />
        <Modes {project} {mode} origin={mode_origin} />
        <TrustPrompt {project} {trust} />
        <Rules {project} {rules} />
        <TrialBox {project} />
        <CheckCommand {project} />
      </div>
    </div>
  {/snippet}
</Loaded>
