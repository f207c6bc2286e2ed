<script lang="ts">
  import type { App } from "../backend";
  import AppRow from "./AppRow.svelte";

  const { apps, onpick }: { apps: App[]; onpick: (id: string) => void } = $props();
  const id = $props.id();
  let search = $state("");
  const found = $derived(
    apps.filter((app) => `${app.name}\n${app.id}`.toLowerCase().includes(search.trim().toLowerCase())),
  );
</script>

<div class="field">
  <label for={id}>Search apps</label>
  <input {id} spellcheck="false" bind:value={search} {@attach (box) => box.focus()} />
</div>
<ul>
  {#each found as app (app.id)}
    <li>
      <AppRow {app}><button aria-label="Allow {app.name}" onclick={() => onpick(app.id)}>Allow</button></AppRow>
    </li>
  {:else}
    <li class="muted">No such app. If it is not in your applications menu, open it and look again.</li>
  {/each}
</ul>

<style>
  .field {
    margin-top: 10px;
  }
  ul {
    max-height: 260px;
    margin-top: 8px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 8px;
  }
  li {
    padding: 8px 12px;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
</style>
