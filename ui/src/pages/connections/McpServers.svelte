<script lang="ts">
  import type { ServerState } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Empty from "../../parts/Empty.svelte";
  import { PlugIcon } from "../../parts/icons";
  import Loaded from "../../parts/Loaded.svelte";
  import Note from "../../parts/Note.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import { attempt } from "../../state/toast.svelte";

  const tones: Record<ServerState, string> = {
    idle: "neutral",
    starting: "accent",
    running: "good",
    failed: "bad",
    untrusted: "warn",
  };

  let { project }: { project: string } = $props();
  const servers = live(() => ipc.mcpServers({ project }), ["services", "projects"]);
</script>

<div class="card divided">
  <Loaded from={servers}>
    {#snippet children(servers)}
      {#each servers as { name, file, target, state, tools, last_error, login }, index (index)}
        <div class="stack">
          <div class="row wrapping">
            <PlugIcon class="muted" />
            <div class="grow">
              <p><Text text={name} /> <span class="badge {tones[state]}">{t(`mcp.state.${state}`)}</span></p>
              <p class="muted small"><Text text={[target, file].filter(Boolean).join(" · ")} /></p>
            </div>
            {#if login === "wanted"}
              <button class="primary" onclick={() => attempt(() => ipc.signInToMcpServer({ project, name }))}>
                {t("mcp.sign_in")}
              </button>
            {:else if login === "signed_in"}
              <button onclick={() => attempt(() => ipc.signOutOfMcpServer({ project, name }))}>
                {t("mcp.sign_out")}
              </button>
            {/if}
            {#if state !== "untrusted" && target}
              <button onclick={() => attempt(() => ipc.restartMcpServer({ project, name }))}>
                {t(state === "idle" ? "mcp.start" : "mcp.restart")}
              </button>
            {/if}
          </div>
          {#if tools.length > 0}<p class="mono muted small"><Text text={tools.join(", ")} /></p>{/if}
          {#if state === "untrusted"}<Note tone="warn">{t("mcp.untrusted")}</Note>{/if}
          {#if login === "wanted"}
            <Note tone="warn">{t("mcp.wants_login")}</Note>
          {:else if last_error && state !== "untrusted"}
            <Note tone="bad"><Text text={last_error} lines /></Note>
          {/if}
        </div>
      {:else}
        <Empty icon={PlugIcon} title={t("mcp.none")} text={t("mcp.none_hint")} />
      {/each}
    {/snippet}
  </Loaded>
</div>
