<script lang="ts">
  import { onMount } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, type Setup } from "../backend";
  import Copy from "../parts/Copy.svelte";
  import Failure from "../parts/Failure.svelte";
  import Notice from "../parts/Notice.svelte";
  import { sentence } from "../text";

  interface Props {
    setup: Setup;
    /** Set once the agent has accepted the code. */
    line?: string;
    /** What the person must still do about an old device. */
    leftOver: string;
    onpaired: (line: string) => void;
    onback: () => void;
    ondone: () => void;
  }
  const { setup, line, leftOver, onpaired, onback, ondone }: Props = $props();
  const pairing = new Attempt();

  function pair(): void {
    void pairing.run(async () => onpaired(await backend.Pair(setup)));
  }
  onMount(() => {
    if (!line) pair();
  });
</script>

<h1 tabindex="-1">Confirm in the chat</h1>
{#if leftOver}<Notice kind="caution">{sentence(leftOver)}</Notice>{/if}
{#if line}
  <p class="muted">
    The agent accepted the code. Send this line in the same chat, so that it knows it is your computer.
  </p>
  <div class="card">
    <div class="row wrap">
      <p class="grow mono">{line}</p>
      <Copy text={line} what="line" />
    </div>
  </div>
{:else if pairing.busy}
  <Notice kind="info">Waiting for {setup.controller.user} to accept the code. This takes up to 30 seconds.</Notice>
{:else}
  <Failure of={pairing} />
{/if}
<div class="actions">
  <button onclick={onback}>Back</button>
  {#if line}
    <button class="primary" onclick={ondone}>I Sent It</button>
  {:else if !pairing.busy}
    <button class="primary" onclick={pair}>Try Again</button>
  {/if}
</div>
