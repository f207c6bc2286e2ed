<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Caller } from "../backend";
  import Confirm from "../parts/Confirm.svelte";
  import Failure from "../parts/Failure.svelte";
  import Switch from "../parts/Switch.svelte";

  /** What is left to choose about a paired caller, beside its grant. */
  const { caller }: { caller: Caller } = $props();
  const saving = new Attempt();
  const nouns: Record<string, string> = { mindroom: "agent", peer: "computer", device: "device" };
</script>

<div class="card">
  {#if caller.kind === "peer"}
    <Switch
      label="Answer requests there"
      detail="For when no one sits here. Whoever is at {caller.ownName} can approve this computer's requests, other than MindRoom's, and cannot change what is allowed."
      on={caller.delegate ?? false}
      onchange={(on) => saving.run(() => backend.SetDelegate(on ? caller.id : ""))}
    />
  {/if}
  <Confirm
    label="Disconnect"
    warning={"Its access is forgotten, and what it is doing ends." +
      (caller.kind === "mindroom" ? " Send !desktop disconnect in its chat too." : "")}
    onconfirm={() => saving.run(() => backend.Disconnect(caller.id))}
  >
    <strong>Disconnect this {nouns[caller.kind]}</strong>
    <p class="muted small">It would have to be paired again.</p>
  </Confirm>
</div>
<Failure of={saving} />
