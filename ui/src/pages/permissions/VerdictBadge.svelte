<script lang="ts">
  import type { Verdict } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";

  const tones = { allow: "good", ask: "warn", deny: "bad" };

  let { verdict }: { verdict: Verdict } = $props();
</script>

<span class="badge {tones[verdict]}">{t(`verdict.${verdict}`)}</span>

<style>
  span {
    min-width: 48px;
    text-align: center;
  }
</style>
