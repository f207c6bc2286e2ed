<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Caller, type Change } from "../backend";
  import Failure from "./Failure.svelte";
  import Switch from "./Switch.svelte";

  const { caller }: { caller: Caller } = $props();
  const screen = "primary-screen";
  const saving = new Attempt();

  function change(edit: Change): void {
    void saving.run(() => backend.ChangeAccess(caller.id, edit));
  }

  function allowApp(app: string, on: boolean): void {
    change(on ? { addApps: [app] } : { removeApps: [app] });
  }
</script>

<Switch
  label="Whole screen"
  detail="The agent sees everything on your main display. With control, it can do anything that you can."
  on={caller.grant.apps.includes(screen)}
  onchange={(on) => allowApp(screen, on)}
/>
{#each caller.grant.apps.filter((app) => app !== screen) as app (app)}
  <Switch label={app} detail="Allowed from the command line." on onchange={(on) => allowApp(app, on)} />
{/each}
<div>
  <div class="row">
    <div class="grow">
      <strong>Folders</strong>
      <p class="muted small">The agent can read the text files in them, and change nothing.</p>
    </div>
    <button onclick={() => saving.run(() => backend.AddFolder(caller.id))}>Add Folder…</button>
  </div>
  {#each caller.grant.folders as folder (folder)}
    <div class="row item">
      <p class="grow mono">{folder}</p>
      <button class="link small" aria-label="Remove {folder}" onclick={() => change({ removeFolders: [folder] })}>
        Remove
      </button>
    </div>
  {/each}
</div>
<Switch
  label="Shell commands"
  detail="The agent may ask to run commands. One that you approve has your full account access, beyond these folders."
  on={caller.grant.shell}
  onchange={(shell) => change({ shell })}
/>
<Switch
  label="Clipboard"
  detail="The agent may paste what you copied. Otherwise it can paste only what it copied itself."
  on={caller.grant.clipboard}
  onchange={(clipboard) => change({ clipboard })}
/>
{#if saving.error}
  <div><Failure of={saving} /></div>
{/if}

<style>
  .item {
    margin-top: 8px;
    padding: 6px 10px;
    border-radius: 6px;
    background: var(--sunken);
  }
</style>
