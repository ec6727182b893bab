<!-- @component Shows what a project asks for, and gives it trust in just that. -->
<script lang="ts">
  import type { Trust } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Confirm from "../../parts/Confirm.svelte";
  import TrustRequests from "./TrustRequests.svelte";

  interface Props {
    project: { id: string; name: string };
    trust: Trust;
    verb: string;
    ontrusted?: () => void;
    onclose: () => void;
  }

  let { project, trust, verb, ontrusted, onclose }: Props = $props();

  async function work() {
    await ipc.trust({ project: project.id, fingerprint: trust.fingerprint });
    ontrusted?.();
  }
</script>

<Confirm title={t("trust.ask", { project: project.name })} {verb} {work} {onclose}>
  <p>{t(trust.requests.length === 0 ? "trust.no_requests" : "trust.requests")}</p>
  {#if trust.requests.length > 0}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="requests card divided scrolling" role="group" aria-label={t("trust.title")} tabindex="0">
      <TrustRequests requests={trust.requests} />
    </div>
  {/if}
  <p class="muted small">{t("trust.caution")}</p>
</Confirm>

<style>
  .requests {
    max-height: 40vh;
  }
</style>
