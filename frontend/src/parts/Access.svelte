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
<Switch
  label="Clipboard"
  detail="The agent may paste what you copied. Otherwise it can paste only what it copied itself."
  on={caller.grant.clipboard}
  onchange={(clipboard) => change({ clipboard })}
/>
{#if saving.error}
  <div><Failure of={saving} /></div>
{/if}
