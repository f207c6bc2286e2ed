<script lang="ts">
  import { backend, onEvent } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import { Loaded } from "../loaded.svelte";
  import { sentence } from "../text";
  import Sharing, { sharing } from "./Sharing.svelte";

  const needs = new Loaded(backend.Requirements);
  const limits = new Loaded(backend.Limits);
  const unshared = $derived(needs.value?.find((need) => need.name === sharing && need.problem));

  // The desktop's dialog is answered outside this window.
  const waiting = $derived(unshared !== undefined);
  $effect(() => (waiting ? onEvent("changed", needs.reload) : undefined));
</script>

<!-- The person may just have allowed something in the system's settings. -->
<svelte:window onfocus={needs.reload} />

{#if unshared?.problem}
  <section class="card" aria-label="Sharing the screen">
    <div>
      <strong>Share the screen</strong>
      <ol class="small">
        <li>Choose Share Screen. Your desktop shows a dialog of its own.</li>
        <li>Switch on <strong>Allow Remote Interaction</strong>. GNOME starts with it off.</li>
        <li>Pick one display. Agents still get only what you allow here.</li>
      </ol>
    </div>
  </section>
  <Sharing problem={unshared.problem} />
{/if}
<ul class="card" aria-label="What apps need" aria-busy={needs.busy}>
  {#each needs.value?.filter((need) => need !== unshared) ?? [] as need (need.name)}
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
{#if limits.value?.length}
  <details>
    <summary>What this desktop does not allow</summary>
    <ul class="limits muted small">
      {#each limits.value as limit (limit)}<li>{limit}</li>{/each}
    </ul>
  </details>
{/if}

<style>
  ol,
  .limits {
    display: grid;
    gap: 4px;
    margin: 6px 0 0;
    padding: 0 0 0 20px;
    list-style: revert;
  }
  .missing {
    background: var(--caution-wash);
  }
  .ready {
    color: var(--good);
    font-weight: 600;
  }
</style>
