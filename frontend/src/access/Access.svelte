<script lang="ts">
  import { onMount } from "svelte";
  import { Attempt } from "../attempt.svelte";
  import { backend, type App, type Caller, type Change } from "../backend";
  import Failure from "../parts/Failure.svelte";
  import Switch from "../parts/Switch.svelte";
  import AppPicker from "./AppPicker.svelte";
  import AppRow from "./AppRow.svelte";
  import BrowserAccess from "./BrowserAccess.svelte";

  const { caller }: { caller: Caller } = $props();
  const screen = "primary-screen";
  const saving = new Attempt();

  let apps = $state.raw<App[]>([]);
  let picking = $state(false);
  const allowed = $derived(
    caller.grant.apps
      .filter((id) => id !== screen)
      .map((id) => apps.find((app) => app.id === id) ?? { id, name: id, running: false }),
  );

  function loadApps(): void {
    void saving.run(async () => (apps = await backend.Apps()));
  }
  onMount(loadApps);

  function change(edit: Change): void {
    void saving.run(() => backend.ChangeAccess(caller.id, edit));
  }

  function allowApp(app: string, on: boolean): void {
    change(on ? { addApps: [app] } : { removeApps: [app] });
  }
</script>

<div>
  <div class="row wrap">
    <div class="grow">
      <strong>Apps</strong>
      <p class="muted small">The agent sees these apps and nothing around them.</p>
    </div>
    <button
      aria-expanded={picking}
      onclick={() => {
        picking = !picking;
        loadApps();
      }}
    >
      {picking ? "Cancel" : "Add App…"}
    </button>
  </div>
  {#each allowed as app (app.id)}
    <div class="item">
      <AppRow {app}>
        <button class="link small" aria-label="Remove {app.name}" onclick={() => allowApp(app.id, false)}>
          Remove
        </button>
      </AppRow>
    </div>
  {/each}
  {#if picking}
    <AppPicker
      apps={apps.filter((app) => app.id !== screen && !caller.grant.apps.includes(app.id))}
      onpick={(id) => {
        picking = false;
        allowApp(id, true);
      }}
    />
  {/if}
</div>
<Switch
  label="Whole screen"
  detail={apps.find((app) => app.id === screen)?.warning ?? ""}
  on={caller.grant.apps.includes(screen)}
  onchange={(on) => allowApp(screen, on)}
/>
<div>
  <div class="row wrap">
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
{#if caller.kind !== "anyone"}
  <Switch
    label="Shell commands"
    detail="The agent may ask to run commands. One that you approve has your full account access, beyond these folders."
    on={caller.grant.shell}
    onchange={(shell) => change({ shell })}
  />
  <Switch
    label="Clipboard"
    detail={caller.kind !== "mindroom"
      ? "The agent may paste what you copied, and ask to read or replace it."
      : "The agent may paste what you copied. Otherwise it can paste only what it copied itself."}
    on={caller.grant.clipboard}
    onchange={(clipboard) => change({ clipboard })}
  />
  <BrowserAccess mode={caller.grant.browser} onchange={(browser) => change({ browser })} />
{/if}
{#if caller.kind === "device"}
  <Switch
    label="All activity"
    detail="It sees which actions every agent takes, and in which app, without their text or pictures."
    on={caller.grant.activity ?? false}
    onchange={(activity) => change({ activity })}
  />
{/if}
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
