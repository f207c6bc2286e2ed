<script lang="ts">
  import type { Status } from "../backend";
  import { connected } from "../callers";
  import CallerName from "../parts/CallerName.svelte";
  import NoAgent from "../parts/NoAgent.svelte";
  import Notice from "../parts/Notice.svelte";
  import Access from "./Access.svelte";
  import Pairing from "./Pairing.svelte";

  let {
    status,
    chosen = $bindable(),
    onconnect,
  }: { status: Status; chosen: string; onconnect: (step: string) => void } = $props();
  const callers = $derived(connected(status));
  const caller = $derived(callers.find(({ id }) => id === chosen) ?? callers[0]);
</script>

{#if caller}
  {#if status.connection === "off" && status.holder}
    <Notice kind="info">What you take away goes at once. What you add applies when that bridge next starts.</Notice>
  {/if}
  {#if callers.length > 1}
    <div class="field">
      <label for="caller">Agent</label>
      <select id="caller" bind:value={() => caller.id, (id) => (chosen = id)}>
        {#each callers as { id, name } (id)}<option value={id}>{name}</option>{/each}
      </select>
    </div>
  {/if}
  {#key caller.id}
    <section class="card" aria-label={caller.name}>
      <div><CallerName {caller} /></div>
      <Access {caller} />
    </section>
    {#if caller.kind !== "local" && caller.kind !== "anyone"}<Pairing {caller} />{/if}
  {/key}
{:else}
  <NoAgent {onconnect} />
{/if}
