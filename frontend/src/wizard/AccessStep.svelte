<script lang="ts">
  import Access from "../access/Access.svelte";
  import type { Caller } from "../backend";
  import CallerName from "../parts/CallerName.svelte";

  const { callers, onback, ondone }: { callers: Caller[]; onback: () => void; ondone: () => void } = $props();
</script>

<h1 tabindex="-1">Choose what it may reach</h1>
<p class="muted">Control, and each command, still need your say. You can change this at any time.</p>
{#each callers as caller (caller.id)}
  <section class="card" aria-label={caller.name}>
    {#if callers.length > 1}<div><CallerName {caller} /></div>{/if}
    <Access {caller} />
  </section>
{/each}
<div class="actions">
  <button onclick={onback}>Back</button>
  <button class="primary" onclick={ondone}>Continue</button>
</div>
