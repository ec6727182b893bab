<script lang="ts">
  import type { Client } from "../../generated/engine";
  import { moment } from "../../i18n/format";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Confirm from "../../parts/Confirm.svelte";
  import Empty from "../../parts/Empty.svelte";
  import { BrowserIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Note from "../../parts/Note.svelte";
  import Section from "../../parts/Section.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";

  let { version }: { version: string } = $props();
  const clients = live(ipc.clients, ["connections"]);
  let leaving = $state.raw<Client>();
</script>

<Section title={t("browsers.title")}>
  <div class="card divided">
    <Loaded from={clients}>
      {#snippet children(clients)}
        {#each clients as client (client.id)}
          <div class="stack">
            <div class="row wrapping">
              <BrowserIcon class="muted" />
              <div class="grow">
                <p>
                  <Text text={client.name} />
                  {#if client.version}
                    <span class="badge neutral">{t("browsers.version", { version: client.version })}</span>
                  {/if}
                </p>
                <p class="muted small">
                  {t("browsers.paired", { when: moment(client.paired_at) })} ·
                  {client.seen_at === null
                    ? t("browsers.unseen")
                    : t("browsers.seen", { when: moment(client.seen_at) })}
                  {#if !client.token_in_file}· {t("browsers.keychain")}{/if}
                </p>
              </div>
              <button class="danger" onclick={() => (leaving = client)}>{t("browsers.revoke")}</button>
            </div>
            {#if client.fit && client.fit !== "same"}
              <Note tone={client.fit === "too_old" ? "bad" : "accent"}>
                {t(`browsers.fit.${client.fit}`, { version })}
              </Note>
            {/if}
            {#if client.token_in_file}<Note tone="warn">{t("browsers.token_in_file")}</Note>{/if}
          </div>
        {:else}
          <Empty icon={BrowserIcon} title={t("browsers.none")} text={t("welcome.connect_hint")} />
        {/each}
      {/snippet}
    </Loaded>
  </div>
</Section>

{#if leaving}
  {const { id, name } = $derived(leaving)}
  <Confirm
    danger
    title={t("browsers.revoke_title", { name })}
    verb={t("browsers.revoke_verb")}
    work={() => ipc.revokeClient({ id })}
    onclose={() => (leaving = undefined)}
  >
    <p>{t("browsers.revoke_hint")}</p>
  </Confirm>
{/if}
