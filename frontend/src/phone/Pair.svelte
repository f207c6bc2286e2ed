<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import icon from "../icon.svg";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import Switch from "../parts/Switch.svelte";
  import { pair } from "./api";

  const { code, ondone }: { code: string; ondone: () => void } = $props();
  const pairing = new Attempt();
  let name = $state("Phone");
  let stay = $state(false);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    void pairing.run(() => pair(code, name, stay).then(ondone));
  }
</script>

<main>
  <div class="stack empty">
    <img src={icon} alt="" width="72" height="72" />
    <h1>Pair with Deskbridge</h1>
    <p class="muted">You can then stop agents from here, and see what you allow this device at the computer.</p>
  </div>
  <form class="stack" onsubmit={submit}>
    <div class="field">
      <label for="name">This device's name</label>
      <input id="name" required maxlength="80" bind:value={name} />
    </div>
    <div class="card">
      <Switch
        label="Stay paired"
        detail="Otherwise this device forgets it when the tab is closed."
        on={stay}
        onchange={(on) => (stay = on)}
      />
    </div>
    {#if pairing.busy}
      <Notice kind="info">Confirm at the computer.</Notice>
    {:else}
      <Failure of={pairing} />
    {/if}
    <button class="primary" disabled={pairing.busy}>Pair</button>
  </form>
</main>
