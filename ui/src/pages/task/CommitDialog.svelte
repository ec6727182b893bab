<!-- @component Commits the files of one task, and nothing else. -->
<script lang="ts">
  import Counts from "../../diff/Counts.svelte";
  import type { TaskCommit } from "../../generated/engine";
  import { t } from "../../i18n/language.svelte";
  import { ipc } from "../../ipc/commands";
  import { asFailure } from "../../ipc/failure";
  import Loaded from "../../parts/Loaded.svelte";
  import Modal from "../../parts/Modal.svelte";
  import Note from "../../parts/Note.svelte";
  import Text from "../../parts/Text.svelte";
  import { live } from "../../state/live.svelte";
  import DialogActions from "../history/DialogActions.svelte";

  let { task, onclose }: { task: string; onclose: () => void } = $props();
  /** The files are listed once, so that the commit is of what the user saw, and again only if that is out of date. */
  let looks = $state(1);
  const proposal = live(async () => (looks > 0 ? ipc.proposeTaskCommit({ task }) : undefined), "once");
  let typed = $state<string>();
  const message = $derived(typed ?? proposal.value?.message ?? "");
  let heading = $state("");

  async function commit({ fingerprint }: TaskCommit) {
    try {
      heading = await ipc.commitTask({ task, message, fingerprint });
    } catch (thrown) {
      if (asFailure(thrown).code === "stale") looks += 1;
      throw thrown;
    }
  }

  const work = $derived.by(() => {
    const shown = proposal.value;
    return shown?.files.length && !proposal.error && message.trim() ? () => commit(shown) : undefined;
  });
</script>

<Modal title={t("commit.title")} {onclose}>
  <Loaded from={proposal}>
    {#snippet children(shown)}
      <div class="body stack padded scrolling">
        {#if shown?.files.length}
          <label class="stack">
            {t("commit.message")}
            <textarea rows="5" bind:value={() => message, (text) => (typed = text)} {@attach (field) => field.focus()}
            ></textarea>
          </label>
          <ul aria-label={t("diff.list")}>
            {#each shown.files as { path, added, removed, differs } (path)}
              <li class="row">
                <span class="grow mono"><Text text={path} /></span>
                {#if differs}<span class="badge warn">{t("commit.differs")}</span>{/if}
                <Counts {added} {removed} />
              </li>
            {/each}
          </ul>
          {#if shown.files.some((file) => file.differs)}<Note tone="warn">{t("commit.differs_hint")}</Note>{/if}
          <p class="muted">{t("commit.hint")}</p>
        {:else}
          <p>{t("commit.nothing")}</p>
        {/if}
        {#if shown?.withheld.length}
          <Note tone="accent"><Text text={t("commit.withheld", { paths: shown.withheld.join(", ") })} /></Note>
        {/if}
      </div>
    {/snippet}
  </Loaded>
  <DialogActions verb={t("commit.verb")} done={t("commit.done", { heading })} {work} {onclose} />
</Modal>

<style>
  .body > :global(*) {
    flex: none;
  }

  li {
    min-height: 24px;
  }
</style>
