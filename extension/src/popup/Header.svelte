<script lang="ts">
  import { t } from "../i18n";
  import { popup, preferences } from "./state";

  const failure = $derived($popup?.connection.failure);
  const link = $derived(!failure ? "on" : failure.code === "offline" ? "off" : "unpaired");
</script>

<header>
  <img src="/icons/48.png" width="22" height="22" alt="" />
  <h1>CodeDrop</h1>
  {#if $popup && $preferences?.sending}
    <span class="finding {failure ? 'warn' : 'good'}" role="status">
      <span class="dot"></span>{$t(`connection.${link}`)}
    </span>
  {/if}
</header>
