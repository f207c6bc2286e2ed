<script lang="ts">
  import { untrack } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import Switch from "../parts/Switch.svelte";
  import { sentence } from "../text";

  const { status, onsignin }: { status: Status; onsignin: () => void } = $props();
  const saving = new Attempt();
  const network = $state(untrack(() => ({ ...status.network })));
  const changed = $derived(JSON.stringify(network) !== JSON.stringify(status.network));

  function save(event: SubmitEvent): void {
    event.preventDefault();
    void saving.run(async () => {
      await backend.SetNetwork(network);
      Object.assign(network, (await backend.Status()).host.network);
    });
  }
</script>

<div class="card">
  <Switch
    label="On this network"
    detail={"Paired computers and phones can connect, and others can see this computer's name." +
      (status.server === "off" ? " It also turns on local agents." : "")}
    on={status.server === "lan"}
    onchange={(on) => saving.run(() => backend.SetServer(on ? "lan" : "local"))}
  />
  {#if status.lan?.problem}
    <div><Notice kind="caution">{sentence(status.lan.problem)}</Notice></div>
  {:else if status.lan}
    <p class="muted small">
      As <strong>{status.network.name}</strong>, at {status.lan.url}, with the fingerprint
      <span class="mono">{status.lan.fingerprint}</span>
    </p>
  {/if}
  <div class="row wrap">
    <div class="grow">
      <strong>Over Matrix</strong>
      <p class="muted small">
        {status.device ? `Signed in as ${status.device.user}` : "For computers on other networks. It opens no port."}
      </p>
    </div>
    {#if !status.device}<button onclick={onsignin}>Sign In…</button>{/if}
  </div>
  <details>
    <summary>Name and address</summary>
    <form class="stack" onsubmit={save}>
      <div class="fields">
        <div class="field">
          <label for="name">Name</label>
          <input id="name" spellcheck="false" bind:value={network.name} />
        </div>
        <div class="field">
          <label for="gateway">HTTPS gateway</label>
          <input id="gateway" spellcheck="false" placeholder="None" bind:value={network.gateway} />
        </div>
        <div class="field">
          <label for="address">Private address</label>
          <input id="address" spellcheck="false" placeholder="Automatic" bind:value={network.address} />
        </div>
        <div class="field">
          <label for="port">Port</label>
          <input id="port" type="number" min="1" max="65535" bind:value={network.port} />
        </div>
      </div>
      <div class="actions"><button disabled={!changed}>Save</button></div>
    </form>
  </details>
  {#if saving.error}<div><Failure of={saving} /></div>{/if}
</div>

<style>
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(200px, 1fr));
    gap: 12px;
  }
</style>
