<script lang="ts" module>
  /** The name of the requirement that the desktop's own dialog meets. */
  export const sharing = "Sharing";
</script>

<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";

  const { problem }: { problem: string } = $props();
  const asking = new Attempt();
</script>

<Notice kind="caution">
  {problem}
  {#snippet action()}
    <button disabled={asking.busy} onclick={() => asking.run(() => backend.AskFor(sharing))}>Share Screen…</button>
  {/snippet}
</Notice>
<Failure of={asking} />
