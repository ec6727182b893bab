<script lang="ts">
  import type { BridgePosition } from "../generated/engine";
  import { t } from "../i18n/language.svelte";
  import { ipc } from "../ipc/commands";
  import { attempt } from "../state/toast.svelte";

  let { bridge }: { bridge: BridgePosition } = $props();
  const on = $derived(bridge.kind === "on");
</script>

<label class="row">
  <span class="grow">
    <span class={["state", bridge.kind === "failed" && "bad toned"]}>{t(`bridge.${bridge.kind}`)}</span>
    <span class="muted small">{bridge.kind === "on" ? `127.0.0.1:${bridge.port}` : t("bridge.closed")}</span>
  </span>
  <button
    role="switch"
    aria-checked={on}
    aria-label={t("bridge.name")}
    onclick={() => attempt(() => ipc.setBridge({ on: !on }))}
  ></button>
</label>

<style>
  .state {
    display: block;
    font-weight: 500;
  }

  button,
  button:hover {
    justify-content: start;
    width: 34px;
    min-height: 20px;
    padding: 2px;
    border: 0;
    border-radius: 10px;
    background: var(--edge);
  }

  button::before {
    width: 16px;
    height: 16px;
    border-radius: 50%;
    background: var(--page);
    content: "";
  }

  button[aria-checked="true"] {
    justify-content: end;
    background: var(--accent);
  }
</style>
