<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Badge from "../parts/Badge.svelte";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import { plain } from "../text";

  const { status }: { status: Status } = $props();
  const pageSize = 100;
  const filter = $state({ caller: "", action: "", outcome: "", hours: 0 });
  const filtered = $derived(Object.values(filter).some(Boolean));

  /** The id that each older page comes before. A new filter starts at the newest again. */
  let pages = $state.raw<number[]>([]);
  const newest = $derived(status.callers.map((caller) => caller.lastAction?.time).join());
  const entries = new Loaded(() => {
    void newest;
    return backend.Audit({ ...filter, before: pages.at(-1) ?? 0, limit: pageSize + 1 });
  });
  const shown = $derived(entries.value?.slice(0, pageSize));

  const exporting = new Attempt();
  let exported = $state("");
</script>

<div class="filters" oninput={() => (pages = [])}>
  <div class="field">
    <label class="small" for="audit-caller">Agent</label>
    <input id="audit-caller" spellcheck="false" bind:value={filter.caller} />
  </div>
  <div class="field">
    <label class="small" for="audit-action">Action</label>
    <input id="audit-action" spellcheck="false" bind:value={filter.action} />
  </div>
  <div class="field">
    <label class="small" for="audit-outcome">Outcome</label>
    <select id="audit-outcome" bind:value={filter.outcome}>
      <option value="">Any</option>
      {#each ["completed", "failed", "unknown", "not_executed"] as code (code)}<option value={code}>
          {plain(code)}
        </option>{/each}
    </select>
  </div>
  <div class="field">
    <label class="small" for="audit-hours">Time</label>
    <select id="audit-hours" bind:value={filter.hours}>
      {#each [[0, "Any"], [1, "Last hour"], [24, "Last day"], [168, "Last week"]] as [hours, label] (hours)}
        <option value={hours}>{label}</option>
      {/each}
    </select>
  </div>
</div>
<Failure of={entries} />
<Failure of={exporting} />
{#if exported && !exporting.error}<Notice kind="good">{exported}</Notice>{/if}
{#if shown?.length}
  <div class="row wrap">
    <p class="grow muted small">The log never holds parameters, text or pictures.</p>
    <button
      onclick={() =>
        exporting.run(async () => (exported = await backend.ExportAudit({ ...filter, before: 0, limit: 0 })))}
    >
      Export…
    </button>
  </div>
  <ul class="card" aria-label="Audit log">
    {#each shown as entry (entry.id)}
      <li class="row">
        <div class="grow">
          <p><strong>{entry.action}</strong> <span class="muted">· {plain(entry.decision)}</span></p>
          <p class="muted small">
            {new Date(entry.time).toLocaleString()} · {entry.caller} · {plain(entry.door)} · {entry.durationMs} ms
          </p>
        </div>
        <Badge of={entry.outcome} />
      </li>
    {/each}
  </ul>
  <div class="actions">
    {#if pages.length > 0}<button onclick={() => (pages = pages.slice(0, -1))}>Newer</button>{/if}
    {#if entries.value && entries.value.length > pageSize}
      <button onclick={() => (pages = [...pages, shown.at(-1)?.id ?? 0])}>Older</button>
    {/if}
  </div>
{:else if shown}
  <div class="stack empty">
    <h2>{filtered ? "No entry fits" : "The log is empty"}</h2>
    <p class="muted">
      {filtered ? "Change or clear the filters." : "Each request of an agent is noted here, refused ones too."}
    </p>
  </div>
{/if}

<style>
  .filters {
    display: grid;
    grid-template-columns: repeat(4, 1fr);
    gap: 8px 10px;
  }
  @media (max-width: 540px) {
    .filters {
      grid-template-columns: repeat(2, 1fr);
    }
  }
  li {
    padding-block: 8px;
  }
</style>
