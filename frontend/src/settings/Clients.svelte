<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Copy from "../parts/Copy.svelte";
  import Failure from "../parts/Failure.svelte";

  const clients = new Loaded(backend.MCPClients);
  const command = new Loaded(backend.MCPCommand);
  const entry = $derived(
    command.value &&
      JSON.stringify(
        { mcpServers: { deskbridge: { command: command.value[0], args: command.value.slice(1) } } },
        null,
        2,
      ),
  );
  const adding = new Attempt();
  let added = $state<string[]>([]);

  function add(id: string): void {
    void adding.run(async () => {
      await backend.Register(id);
      added.push(id);
      clients.reload();
    });
  }
</script>

<Failure of={command} />
<Failure of={adding} />
<ul class="card" aria-label="MCP clients">
  {#each clients.value ?? [] as client (client.id)}
    <li class="row wrap">
      <p class="grow">
        {client.name}
        {#if !client.found && !client.registered}<span class="muted small">· not found</span>{/if}
      </p>
      {#if client.registered}
        <span class="added small" role="status">
          {added.includes(client.id) ? "Added. Restart it to connect." : "Added"}
        </span>
      {:else}
        <button aria-label="Add to {client.name}" onclick={() => add(client.id)}>Add</button>
      {/if}
    </li>
  {/each}
  {#if entry}
    <li>
      <details>
        <summary>Another client</summary>
        <div class="row wrap well">
          <pre class="grow mono">{entry}</pre>
          <Copy text={entry} what="configuration" />
        </div>
      </details>
    </li>
  {/if}
</ul>

<style>
  li {
    align-content: center;
    min-height: 48px;
    padding-block: 7px;
  }
  pre {
    white-space: pre-wrap;
  }
  .added {
    color: var(--good);
    font-weight: 600;
  }
</style>
