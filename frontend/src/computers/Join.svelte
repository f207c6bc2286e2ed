<script lang="ts">
  import { untrack } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, type Pairing, type Status } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";

  interface Props {
    status: Status;
    initial: string;
    waiting?: Pairing["joining"];
    /** It is given the new peer's name, or nothing. */
    ondone: (name: string) => void;
  }
  const { status, initial, waiting, ondone }: Props = $props();
  const pairing = new Attempt();
  let target = $state(untrack(() => initial));
  let code = $state("");

  function pair(event: SubmitEvent): void {
    event.preventDefault();
    void pairing.run(async () => ondone(await backend.PairWith(target, code)));
  }
</script>

<h1>Use another computer</h1>
<p class="muted">In Deskbridge on that computer, open Computers and choose Pair a Computer. It then shows a code.</p>
<form class="stack" onsubmit={pair}>
  <div class="field">
    <label for="target">Its name, address or Matrix user</label>
    <input
      id="target"
      required
      spellcheck="false"
      disabled={pairing.busy}
      bind:value={target}
      {@attach (box) => void (initial || box.focus())}
    />
    {#if target.trim().startsWith("@") && !status.device}
      <span class="muted small">This computer must first sign in to Matrix, on the Computers page.</span>
    {/if}
  </div>
  <div class="field">
    <label for="code">Code</label>
    <input
      id="code"
      required
      inputmode="numeric"
      autocomplete="off"
      disabled={pairing.busy}
      bind:value={code}
      {@attach (box) => void (initial && box.focus())}
    />
  </div>
  {#if waiting}
    <Notice kind="info">
      Confirm at {waiting.other}. It should name {waiting.name}, with the fingerprint
      <span class="mono">{waiting.fingerprint}</span>
    </Notice>
  {:else if !pairing.busy}
    <Failure of={pairing} />
  {/if}
  <div class="actions">
    <button type="button" onclick={() => backend.CancelPairing().then(() => ondone(""))}>Cancel</button>
    <button class="primary" disabled={pairing.busy}>{pairing.busy ? "Pairing…" : "Pair"}</button>
  </div>
</form>
