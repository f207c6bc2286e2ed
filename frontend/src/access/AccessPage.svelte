<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import { connected } from "../callers";
  import CallerName from "../parts/CallerName.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Failure from "../parts/Failure.svelte";
  import NoAgent from "../parts/NoAgent.svelte";
  import Notice from "../parts/Notice.svelte";
  import Access from "./Access.svelte";

  let {
    status,
    chosen = $bindable(),
    onconnect,
  }: { status: Status; chosen: string; onconnect: (step: string) => void } = $props();
  const callers = $derived(connected(status));
  const caller = $derived(callers.find(({ id }) => id === chosen) ?? callers[0]);
  const leaving = new Attempt();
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
    {#if !caller.local}
      <div class="card">
        <Confirm
          label="Disconnect"
          warning="Its access is forgotten, and what it is doing ends. Send !desktop disconnect in its chat too."
          onconfirm={() => leaving.run(() => backend.Disconnect(caller.id))}
        >
          <strong>Disconnect this agent</strong>
          <p class="muted small">It would have to be paired again.</p>
        </Confirm>
      </div>
    {/if}
  {/key}
  <Failure of={leaving} />
{:else}
  <NoAgent {onconnect} />
{/if}
