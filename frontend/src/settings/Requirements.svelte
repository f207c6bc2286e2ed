<script lang="ts">
  import { backend } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import { Loaded } from "../loaded.svelte";
  import { sentence } from "../text";

  const needs = new Loaded(backend.Requirements);
</script>

<!-- The person may just have allowed something in the system's settings. -->
<svelte:window onfocus={needs.reload} />

<ul class="card" aria-label="What apps need" aria-busy={needs.busy}>
  {#each needs.value ?? [] as need (need.name)}
    <li class={["row wrap", { missing: need.problem }]}>
      <div class="grow">
        <strong>{need.name}</strong>
        <p class="muted small">{need.purpose}</p>
        {#if need.problem}<p class="small">{sentence(need.problem)}</p>{/if}
      </div>
      {#if need.problem}
        {#if need.canAsk}
          <button aria-label="Open Settings: {need.name}" onclick={() => needs.run(() => backend.AskFor(need.name))}>
            Open Settings
          </button>
        {/if}
        <button aria-label="Check again: {need.name}" onclick={needs.reload}>Check Again</button>
      {:else}
        <span class="ready small">Ready</span>
      {/if}
    </li>
  {:else}
    <li class="muted">Checking…</li>
  {/each}
</ul>
<Failure of={needs} />

<style>
  .missing {
    background: var(--caution-wash);
  }
  .ready {
    color: var(--good);
    font-weight: 600;
  }
</style>
