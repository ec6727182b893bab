<script lang="ts">
  import type { ConnectorClient } from "../../generated/engine";
  import { moment } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { BrowserIcon } from "../../parts/icons";
  import Section from "../../parts/Section.svelte";
  import Text from "../../parts/Text.svelte";
  import { attempt } from "../../state/toast.svelte";

  let { clients }: { clients: ConnectorClient[] } = $props();
</script>

{#if clients.length > 0}
  <Section title={t("connector.clients")} hint={t("connector.clients_hint")}>
    <div class="card divided">
      {#each clients as { name, admitted_at } (name)}
        <div class="row wrapping">
          <BrowserIcon class="muted" />
          <div class="grow">
            <p><Text text={name} /></p>
            <p class="muted small">{t("browsers.paired", { when: moment(admitted_at) })}</p>
          </div>
          <button class="danger" onclick={() => attempt(() => ipc.revokeConnectorClient({ name }))}>
            {t("browsers.revoke_verb")}
          </button>
        </div>
      {/each}
    </div>
  </Section>
{/if}
