<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import Confirm from "../parts/Confirm.svelte";
  import Copy from "../parts/Copy.svelte";
  import Failure from "../parts/Failure.svelte";
  import Switch from "../parts/Switch.svelte";
  import Clients from "./Clients.svelte";
  import Functions from "./Functions.svelte";

  const { status }: { status: Status } = $props();
  const saving = new Attempt();
  let token = $state("");
</script>

<div class="card">
  <Switch
    label="Local agents"
    detail="MCP clients and scripts on this computer can connect. {status.server === 'lan'
      ? 'Turning it off also takes this computer off the network.'
      : 'This opens nothing to the network.'}"
    on={status.server !== "off"}
    onchange={(on) => saving.run(() => backend.SetServer(on ? "local" : "off"))}
  />
  {#if saving.error}<div><Failure of={saving} /></div>{/if}
  {#if status.server !== "off"}
    <div class="row wrap">
      <div class="grow">
        <strong>Address</strong>
        <p class={["muted", status.serverUrl ? "mono" : "small"]}>
          {status.serverUrl ?? "It gets a new one at each start."}
        </p>
      </div>
      {#if status.serverUrl}<Copy text={status.serverUrl} what="address" />{/if}
    </div>
    <div class="row wrap">
      <div class="grow">
        <strong>Token</strong>
        <p class={["muted", token ? "mono" : "small"]}>
          {token || "Scripts need it. Keep it as you would a password."}
        </p>
      </div>
      <button
        aria-label="{token ? 'Hide' : 'Show'} token"
        onclick={() => saving.run(async () => (token = token ? "" : await backend.Token()))}
      >
        {token ? "Hide" : "Show"}
      </button>
      <Copy text={backend.Token} what="token" />
    </div>
    <Confirm
      label="Regenerate"
      warning="What local agents are doing ends, and so does their control. Scripts need the new token; MCP clients find it by themselves."
      onconfirm={() =>
        saving.run(async () => {
          await backend.RegenerateToken();
          token &&= await backend.Token();
        })}
    >
      <strong>New token</strong>
      <p class="muted small">For when someone else may have seen this one.</p>
    </Confirm>
  {/if}
</div>
{#if status.server !== "off"}
  <h2 class="section">MCP clients</h2>
  <Clients />
  <h2 class="section">Functions</h2>
  <Functions {status} />
{/if}
