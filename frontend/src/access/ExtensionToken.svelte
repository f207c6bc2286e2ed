<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend } from "../backend";
  import Failure from "../parts/Failure.svelte";

  const { place, onchange }: { place: string; onchange: () => void } = $props();
  const id = $props.id();
  const saving = new Attempt();
  let pasted = $state("");

  function save(submit: SubmitEvent): void {
    submit.preventDefault();
    void saving.run(async () => {
      await backend.SaveExtensionToken(pasted);
      pasted = "";
      onchange();
    });
  }
</script>

{#if place}
  <div class="row wrap">
    <div class="grow">
      <strong>Reconnect token</strong>
      <p class="muted small">
        {place === "saved" ? "It is saved" : "It comes from PLAYWRIGHT_MCP_EXTENSION_TOKEN"}, so your browser connects
        without asking you.
      </p>
    </div>
    {#if place === "saved"}
      <button onclick={() => saving.run(() => backend.ForgetExtensionToken().finally(onchange))}>Forget Token</button>
    {/if}
  </div>
{:else}
  <form class="field" onsubmit={save}>
    <label for={id}><strong>Reconnect token</strong></label>
    <p class="muted small">
      Optional. The extension's page shows it. With it, your browser connects without asking you.
    </p>
    <div class="row">
      <input {id} class="grow" type="password" autocomplete="off" bind:value={pasted} />
      <button disabled={!pasted}>Save Token</button>
    </div>
  </form>
{/if}
{#if saving.error}<div class="failure"><Failure of={saving} /></div>{/if}

<style>
  .failure {
    margin-top: 8px;
  }
</style>
