<script lang="ts">
  import type { CallLabel, CallResult } from "../../generated/engine";
  import { why } from "../../i18n/codes";
  import { t } from "../../i18n/language.svelte";
  import Output from "../../parts/Output.svelte";
  import Text from "../../parts/Text.svelte";
  import Fold from "./Fold.svelte";

  const tones = { ok: "good", partial: "warn", error: "bad", denied: "warn", skipped: "neutral", pending: "neutral" };

  let { call, result }: { call: CallLabel; result: CallResult | undefined } = $props();
  const status = $derived(result?.partial ? "partial" : (result?.status ?? "pending"));
</script>

<Fold>
  {#snippet summary()}
    <code class="clipped tool"><Text text={call.tool} /></code>
    <code class="grow clipped muted"><Text text={call.summary} /></code>
    <span class="badge {tones[status]}">{t(`status.${status}`)}</span>
  {/snippet}
  {#if call.summary}<code><Text text={call.summary} /></code>{/if}
  {#if result?.reason}<p class="muted"><Text text={why(result.reason)} /></p>{/if}
  {#if result}<Output text={result.output} label={t("turn.output")} />{:else}<p class="muted">
      {t("turn.no_result")}
    </p>{/if}
</Fold>

<style>
  .tool {
    max-width: 45%;
  }
</style>
