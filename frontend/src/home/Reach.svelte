<script lang="ts">
  import { backend, type Caller } from "../backend";
  import { Loaded } from "../loaded.svelte";

  const { caller, onchange }: { caller: Caller; onchange: () => void } = $props();
  const apps = new Loaded(backend.Apps);
  const reach = $derived([
    ...caller.grant.apps.map((id) => apps.value?.find((app) => app.id === id)?.name ?? id),
    ...caller.grant.folders.map((path) => `Folder ${path.split(/[/\\]/).at(-1) || path}`),
    ...(caller.grant.shell ? ["Shell commands"] : []),
    ...(caller.grant.clipboard ? ["Clipboard"] : []),
    ...(caller.grant.browser ? [caller.grant.browser === "extension" ? "Your browser" : "Separate browser"] : []),
    ...(caller.grant.activity ? ["All activity"] : []),
  ]);
</script>

<div class="row wrap">
  {#if reach.length > 0}
    <ul class="grow" aria-label="Allowed">
      {#each reach as name, index (index)}<li class="small">{name}</li>{/each}
    </ul>
  {:else}
    <p class="grow muted">It is allowed nothing yet.</p>
  {/if}
  <button class="link" aria-label="Change access of {caller.name}" onclick={onchange}>Change Access</button>
</div>

<style>
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
  }
  li {
    padding: 2px 9px;
    border-radius: 6px;
    background: var(--sunken);
  }
</style>
