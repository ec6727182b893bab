<script lang="ts">
  import { t } from "../i18n";
  import Sending from "./Sending.svelte";
  import { prefer } from "./state";

  let sending = $state<"automatic" | "manual">("automatic");
</script>

<section>
  <h2>{$t("warning.title")}</h2>
  <p class="caution">{$t("warning.risk")}</p>
  <p class="muted">{$t("warning.conduct")}</p>
  <Sending chosen={sending} onChoose={(choice) => (sending = choice)} />
  <button class="primary" onclick={() => prefer({ sending })}>{$t("warning.accept")}</button>
</section>
