<!-- @component Exactly what the project's own files ask for. Trust is given to what is shown. -->
<script lang="ts">
  import type { Trust } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { ShieldIcon, ShieldOffIcon } from "../../parts/icons";
  import Section from "../../parts/Section.svelte";
  import { attempt } from "../../state/toast.svelte";
  import TrustRequests from "./TrustRequests.svelte";

  let { project, trust }: { project: string; trust: Trust } = $props();
  const trusted = $derived(trust.state === "trusted");
  const asking = $derived(!trusted && trust.requests.length > 0);
</script>

<Section title={t("trust.title")}>
  <div class="card divided">
    <div class={["row wrapping", { asking }]}>
      {#if trusted}<ShieldIcon class="good toned" />{:else}<ShieldOffIcon class="muted" />{/if}
      <div class="grow">
        <p>{t(`trust.${trust.state}`)}</p>
        <p class="muted small">
          {t(trust.requests.length === 0 ? "trust.no_requests" : trusted ? "trust.granted" : "trust.requests")}
        </p>
      </div>
      {#if trusted}
        <button onclick={() => attempt(() => ipc.distrust({ project }))}>{t("trust.withdraw")}</button>
      {:else}
        <button onclick={() => attempt(() => ipc.trust({ project, fingerprint: trust.fingerprint }))}>
          {t("trust.give")}
        </button>
      {/if}
    </div>
    <TrustRequests requests={trust.requests} />
  </div>
</Section>

<style>
  .card {
    overflow: hidden;
  }

  .asking {
    background: var(--warn-soft);
  }
</style>
