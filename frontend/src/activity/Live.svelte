<script lang="ts">
  import { backend, type Status } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Failure from "../parts/Failure.svelte";
  import Run from "./Run.svelte";

  const { status }: { status: Status } = $props();
  const runs = new Loaded(() => status && backend.Activities()); // Each new status fetches them again.

  /** The run that the person opened or closed. Until they do, the newest is open. */
  let picked = $state<{ id: number; open: boolean }>();
  const open = $derived.by(() => {
    const ids = runs.value?.map((run) => run.id) ?? [];
    if (picked?.open && ids.includes(picked.id)) return picked.id;
    return ids[0] === picked?.id ? undefined : ids[0];
  });
</script>

<Failure of={runs} />
{#if runs.value?.length}
  <ul class="card">
    {#each runs.value as run (run.id)}
      <Run {run} open={run.id === open} onopen={(open) => (picked = { id: run.id, open })} />
    {/each}
  </ul>
  <div class="row wrap">
    <p class="grow muted small">Parameters and pictures are kept in memory only, until Deskbridge quits.</p>
    <button class="link" onclick={() => runs.run(backend.ClearActivity)}>Clear</button>
  </div>
{:else if runs.value}
  <div class="stack empty">
    <h2>Nothing to show yet</h2>
    <p class="muted">
      {#if status.connection !== "off"}
        Each thing that an agent does appears here as it happens, with the picture that it got.
      {:else if status.holder}
        The bridge runs in {status.holder}. The audit log has what agents did there.
      {:else}
        Press Start. Each thing that an agent does then appears here as it happens.
      {/if}
    </p>
  </div>
{/if}
