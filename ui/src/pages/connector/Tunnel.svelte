<script lang="ts">
  import type { ConnectorStatus } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import ErrorNote from "../../parts/ErrorNote.svelte";
  import Note from "../../parts/Note.svelte";
  import Section from "../../parts/Section.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { Task } from "../../state/task.svelte";

  const tones = { checking: "accent", working: "good", unreachable: "bad", ended: "bad" } as const;

  let { status }: { status: ConnectorStatus } = $props();
  const hasCloudflared = live(ipc.hasCloudflared);
  const task = new Task();
  const local = $derived(`http://127.0.0.1:${status.port}`);
  const tunnel = $derived(status.tunnel);
  let address = $state("");

  function submit(event: SubmitEvent) {
    event.preventDefault();
    void task.run(() => ipc.setConnectorAddress({ address }));
  }
</script>

<Section title={t("tunnel.title")} hint={t("tunnel.hint", { local })}>
  <form class="row wrapping" onsubmit={submit}>
    <input
      type="text"
      class="grow"
      aria-label={t("tunnel.address")}
      placeholder="https://example.ngrok-free.app"
      spellcheck="false"
      bind:value={address}
    />
    <button disabled={address.trim() === ""}>{t("tunnel.use")}</button>
  </form>
  <div class="row wrapping">
    <p class="grow muted small">{t(hasCloudflared.value ? "tunnel.quick" : "tunnel.no_cloudflared")}</p>
    {#if hasCloudflared.value}
      <button onclick={() => task.run(ipc.startCloudflared)}>{t("tunnel.start")}</button>
    {/if}
  </div>
  <ErrorNote error={task.error} />
  {#if tunnel.kind !== "none"}
    <Note tone={tones[tunnel.kind]}>
      <p>{t(`tunnel.state.${tunnel.kind}`, { local })}</p>
      {#if "cause" in tunnel}<p class="muted small"><Text text={tunnel.cause} lines /></p>{/if}
    </Note>
  {/if}
</Section>
