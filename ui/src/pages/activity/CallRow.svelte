<!-- @component A call or a check of a turn, which unfolds to its output. -->
<script lang="ts">
  import type { Decision } from "../../generated/engine";
  import { why } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import Output from "../../parts/Output.svelte";
  import SandboxBadge from "../../parts/SandboxBadge.svelte";
  import Text from "../../parts/Text.svelte";
  import Fold from "./Fold.svelte";
  import { tones, type Progress } from "./progress";

  interface Props {
    name: string;
    subject: string;
    progress: Progress;
    /** Missing until there is a result. */
    output: string | undefined;
    reason?: Decision | null;
    sandboxed?: boolean;
    pruned?: boolean;
  }

  let { name, subject, progress, output, reason, sandboxed, pruned = false }: Props = $props();
</script>

<Fold>
  {#snippet summary()}
    <code class="clipped tool"><Text text={name} /></code>
    <code class="grow clipped muted"><Text text={subject} /></code>
    <SandboxBadge {sandboxed} harmless={reason?.reason.code === "read_only_command"} />
    <span class="badge {tones[progress]}">{t(`status.${progress}`)}</span>
  {/snippet}
  {#if subject}<code><Text text={subject} /></code>{/if}
  {#if reason}<p class="muted"><Text text={why(reason)} /></p>{/if}
  {#if pruned || output === undefined}
    <p class="muted">{t(pruned ? "turn.pruned" : "turn.no_result")}</p>
  {:else}
    <Output text={output} label={t("turn.output")} />
  {/if}
</Fold>

<style>
  .tool {
    max-width: 45%;
  }
</style>
