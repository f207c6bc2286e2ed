<script lang="ts">
  import { onMount } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, copyText, type Setup } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";

  const { setup, onback, ondone }: { setup: Setup; onback: () => void; ondone: () => void } = $props();
  let line = $state("");
  let copied = $state(false);
  const pairing = new Attempt();

  function pair(): void {
    void pairing.run(async () => (line = await backend.Pair(setup)));
  }
  onMount(pair);
</script>

<h1>Confirm in the chat</h1>
{#if line}
  <p class="muted">
    The agent accepted the code. Send this line in the same chat, so that it knows it is your computer.
  </p>
  <div class="card">
    <div class="row">
      <p class="grow mono">{line}</p>
      <button onclick={async () => (copied = await copyText(line))}>{copied ? "Copied" : "Copy"}</button>
    </div>
  </div>
  <div class="actions"><button class="primary" onclick={ondone}>I Sent It</button></div>
{:else}
  {#if pairing.busy}
    <Notice kind="info">Waiting for {setup.controller.user} to accept the code. This takes up to 30 seconds.</Notice>
  {:else}
    <Failure of={pairing} />
  {/if}
  <div class="actions">
    <button onclick={onback}>Back</button>
    {#if !pairing.busy}<button class="primary" onclick={pair}>Try Again</button>{/if}
  </div>
{/if}
