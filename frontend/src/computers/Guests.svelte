<script lang="ts">
  import type { Status } from "../backend";
  import Reach from "../home/Reach.svelte";
  import Presence from "./Presence.svelte";

  interface Props {
    status: Status;
    onaccess: (caller: string) => void;
    oninvite: (device: boolean) => void;
  }
  const { status, onaccess, oninvite }: Props = $props();
  const guests = $derived(status.callers.filter(({ kind }) => kind === "peer" || kind === "device"));
  const reachable = $derived(status.server === "lan" || status.device !== undefined);
  const forPhones = $derived(status.connection !== "off" && Boolean(status.lan?.url) && !status.lan?.open);
</script>

<div class="card">
  {#each guests as caller (caller.id)}
    <div class="stack">
      <div>
        <strong>{caller.ownName}</strong>
        {#if status.connection !== "off"}<Presence state={caller.online ? "online" : "offline"} />{/if}
        <p class="muted small">
          {#if caller.kind === "device"}
            A phone or a script
          {:else}
            <span class="mono">{caller.fingerprint}</span> · {caller.controller.user || "on this network"}
            {#if caller.delegate}· answers requests for this computer{/if}
          {/if}
        </p>
      </div>
      <Reach {caller} onchange={() => onaccess(caller.id)} />
    </div>
  {/each}
  <div class="row wrap">
    <p class="grow muted small">
      {#if !reachable}
        First choose below how it is reached.
      {:else if !forPhones}
        A phone can pair while Deskbridge is started and on this network.
      {:else}
        Each starts with no access.
      {/if}
    </p>
    <button disabled={!reachable} onclick={() => oninvite(false)}>Pair a Computer…</button>
    <button disabled={!forPhones} onclick={() => oninvite(true)}>Pair a Phone…</button>
  </div>
</div>

<style>
  .stack {
    gap: 8px;
  }
</style>
