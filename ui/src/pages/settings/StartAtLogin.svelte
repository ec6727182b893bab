<script lang="ts">
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { live } from "../../state/live.svelte";
  import { attempt } from "../../state/toast.svelte";
  import Field from "./Field.svelte";

  const on = live(ipc.startsAtLogin);

  /** The tick shows what the system has, so a failure leaves it as it was. */
  function turn(event: Event & { currentTarget: HTMLInputElement }) {
    const wanted = event.currentTarget.checked;
    event.currentTarget.checked = !wanted;
    void attempt(() => ipc.setStartAtLogin({ on: wanted }));
  }
</script>

<Field label={t("settings.login")} hint={t("settings.login_hint")} problem={on.error?.message}>
  <input type="checkbox" checked={on.value ?? false} onchange={turn} />
</Field>
