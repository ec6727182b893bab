<!-- @component The first request of a conversation, with the files that its message would quote. -->
<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import Tick from "../../diff/Tick.svelte";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import TextForm from "./TextForm.svelte";

  const TYPING_PAUSE_MS = 500;
  const QUOTING_KEY = "paste.quoting";

  let { project }: { project: string } = $props();
  let code = $state(localStorage.getItem(QUOTING_KEY) !== "off");
  const without = new SvelteSet<string>();
  /** The request as it stood when the user last paused. */
  let settled = $state("");
  let timer: ReturnType<typeof setTimeout> | undefined;

  const start = (request: string) => ({ project, request, code, without: [...without] });
  const preview = live(
    async () => (settled ? ipc.startConversation({ start: { ...start(settled), preview: true } }) : null),
    "once",
  );
  const quoted = $derived(preview.error ? [] : (preview.value?.quoted ?? []));
  // An unticked file stays in the list, so that it can be ticked again.
  const paths = $derived([...new Set([...quoted.map(({ path }) => path), ...(code ? without : [])])].sort());

  function oninput(text: string) {
    clearTimeout(timer);
    timer = setTimeout(() => (settled = text.trim()), TYPING_PAUSE_MS);
  }

  function setCode(on: boolean) {
    code = on;
    localStorage.setItem(QUOTING_KEY, on ? "on" : "off");
  }

  function extent(path: string): string {
    const file = quoted.find((file) => file.path === path);
    if (!file) return "";
    const lines = file.lines.map(([first, last]) => `${first}–${last}`).join(", ");
    return file.whole ? t("paste.quote.whole") : t("paste.quote.lines", { lines });
  }
</script>

<TextForm
  primary
  label={t("paste.request")}
  verb={t("paste.start")}
  rows={5}
  work={(request) => ipc.startPaste({ start: start(request) })}
  {oninput}
>
  <label class="row"><input type="checkbox" bind:checked={() => code, setCode} />{t("paste.quote")}</label>
</TextForm>
{#if paths.length > 0}
  <ul class="card divided" aria-label={t("paste.quoted", { count: quoted.length })}>
    {#each paths as path (path)}
      <li class="row wrapping">
        <Tick state={!without.has(path)} label={path} set={(on) => (on ? without.delete(path) : without.add(path))} />
        <code class="grow"><Text text={path} /></code>
        <span class="muted small">{extent(path)}</span>
      </li>
    {/each}
  </ul>
{/if}
{#if preview.value?.indexing}<p class="muted small">{t("paste.quote.indexing")}</p>{/if}

<style>
  li {
    padding-block: 6px;
  }
</style>
