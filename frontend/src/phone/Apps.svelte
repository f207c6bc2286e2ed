<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { Loaded } from "../loaded.svelte";
  import Failure from "../parts/Failure.svelte";
  import { command } from "./api";

  const apps = new Loaded(() => command<{ id: string; name: string }[]>("app.list"));
  const looking = new Attempt();
  let picture = $state.raw<{ app: string; image?: string; warning?: string }>();

  function look(app: string): void {
    void looking.run(async () => (picture = await command("screen.capture", { app })));
  }
</script>

<h2 class="section">Apps</h2>
<ul class="card">
  {#each apps.value ?? [] as { id, name } (id)}
    <li class="stack">
      <div class="row">
        <strong class="grow">{name}</strong>
        <button aria-label="Look at {name}" onclick={() => look(id)}>Look</button>
      </div>
      {#if picture?.app === id && picture.image}
        <img src="data:image/jpeg;base64,{picture.image}" alt="{name}, when you last looked" />
      {:else if picture?.app === id}
        <p class="muted small">{picture.warning}</p>
      {/if}
    </li>
  {/each}
</ul>
<Failure of={apps} />
<Failure of={looking} />

<style>
  img {
    width: 100%;
    border-radius: 6px;
    box-shadow: 0 0 0 1px var(--line);
  }
</style>
