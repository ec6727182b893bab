<script lang="ts">
  import { Failure } from "../failure";
  import { explain, t } from "../i18n";
  import type { Connection } from "../worker/popup-api";
  import type { PairingProgress } from "../worker/store";
  import { refresh, worker } from "./state";
  import Versions from "./Versions.svelte";

  interface Props {
    failure: NonNullable<Connection["failure"]>;
    pairing: PairingProgress | null;
    port: number;
    version: string | null;
  }

  const { failure, pairing, port, version }: Props = $props();

  let token = $state("");
  let problem = $state<Failure>();

  async function attempt(call: Promise<void>) {
    problem = await call.then(() => undefined, Failure.from);
    await refresh();
  }

  function useToken(event: SubmitEvent) {
    event.preventDefault();
    void attempt(worker.useToken(token.trim()));
  }
</script>

<section>
  <h2>{explain($t, failure)}</h2>
  {#if failure.code === "offline"}
    <p class="muted">{$t("connect.offline", { port })}</p>
  {:else if pairing?.state === "waiting"}
    <p>{$t("connect.compare")}</p>
    <output class="code">{pairing.code}</output>
    <p class="muted">{$t("connect.mayClose")}</p>
  {:else if failure.code === "unauthorized"}
    <p class={pairing ? "problem" : "muted"}>{$t(pairing ? `connect.${pairing.state}` : "connect.intro")}</p>
    <button class="primary" onclick={() => attempt(worker.pair())}>{$t("connect.button")}</button>
    <details>
      <summary class="muted">{$t("connect.tokenTitle")}</summary>
      <form class="row" onsubmit={useToken}>
        <input
          type="password"
          required
          bind:value={token}
          aria-label={$t("connect.token")}
          placeholder={$t("connect.token")}
        />
        <button>{$t("connect.useToken")}</button>
      </form>
    </details>
  {/if}
  {#if version && failure.code.endsWith("_outdated")}<Versions app={version} failure={failure.code} />{/if}
  {#if problem}
    <p class="problem" role="alert">
      {problem.code === "unauthorized" ? $t("connect.badToken") : explain($t, problem)}
    </p>
  {/if}
</section>
