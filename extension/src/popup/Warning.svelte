<script lang="ts">
  import type { Snippet } from "svelte";
  import { t } from "../i18n";
  import Sending from "./Sending.svelte";
  import { prefer } from "./state";

  /** `buttons` take the place of the one button, and are given what it does. */
  const { buttons }: { buttons?: Snippet<[accept: () => Promise<void>]> } = $props();

  let sending = $state<"automatic" | "manual">("automatic");
  const accept = () => prefer({ sending });
</script>

<section>
  <h2>{$t("warning.title")}</h2>
  <p class="caution">{$t("warning.risk")}</p>
  <p class="muted">{$t("warning.conduct")}</p>
  <Sending chosen={sending} onChoose={(choice) => (sending = choice)} />
  {#if buttons}
    {@render buttons(accept)}
  {:else}
    <button class="primary" onclick={accept}>{$t("warning.accept")}</button>
  {/if}
</section>
