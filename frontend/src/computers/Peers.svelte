<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import Failure from "../parts/Failure.svelte";
  import Presence from "./Presence.svelte";

  const { status, onjoin }: { status: Status; onjoin: (target: string) => void } = $props();
  const seen = new Loaded(backend.Discover);
  const unpaired = $derived(
    (seen.value ?? []).filter((found) => !status.peers.some((peer) => peer.fingerprint === found.fingerprint)),
  );
  const leaving = new Attempt();
</script>

<div class="card">
  {#each status.peers as peer (peer.id)}
    <Confirm
      label="Unpair"
      of={peer.name}
      warning="What agents are doing there ends. To take their access away for good, also remove this computer at {peer.name}."
      onconfirm={() => leaving.run(() => backend.ForgetPeer(peer.id))}
    >
      <strong>{peer.name}</strong>
      {#if status.connection !== "off"}<Presence state={peer.state} />{/if}
      <p class="muted small"><span class="mono">{peer.fingerprint}</span> · {peer.address}</p>
      {#if peer.problem && peer.state !== "online"}<p class="muted small">{peer.problem}</p>{/if}
    </Confirm>
  {/each}
  {#each unpaired as found (found)}
    <div class="row wrap">
      <div class="grow">
        <strong>{found.name}</strong> <span class="muted small">Not paired</span>
        <p class="muted small"><span class="mono">{found.fingerprint}</span> · {found.address}</p>
      </div>
      <button aria-label="Pair with {found.name}" onclick={() => onjoin(found.address)}>Pair…</button>
    </div>
  {/each}
  <div class="row wrap">
    <p class="grow muted small">
      {#if seen.busy}
        Looking on this network…
      {:else}
        {seen.error || (unpaired.length > 0 ? "" : "No unpaired Deskbridge answers on this network.")}
        <button class="link" onclick={seen.reload}>Look Again</button>
      {/if}
    </p>
    <button onclick={() => onjoin("")}>Use Another Computer…</button>
  </div>
  {#if status.peers.length > 0 && status.server === "off"}
    <p class="muted small">Agents on this computer cannot connect. Turn on Local agents in Settings.</p>
  {/if}
</div>
<Failure of={leaving} />
