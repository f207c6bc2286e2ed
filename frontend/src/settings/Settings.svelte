<script lang="ts">
  import { Attempt } from "../attempt.svelte";
  import { backend, type Status } from "../backend";
  import { Loaded } from "../loaded.svelte";
  import Failure from "../parts/Failure.svelte";
  import Switch from "../parts/Switch.svelte";
  import Account from "./Account.svelte";
  import Requirements from "./Requirements.svelte";
  import Server from "./Server.svelte";

  const { status, onconnect }: { status: Status; onconnect: (step: string) => void } = $props();
  const about = new Loaded(backend.About);
  const saving = new Attempt();
</script>

<h2 class="section">General</h2>
<div class="card">
  <Switch
    label="Start at login"
    detail="Deskbridge then starts in the tray. Agents can observe what you allowed, and start without control."
    on={about.value?.startAtLogin ?? false}
    onchange={(on) => saving.run(() => backend.SetStartAtLogin(on).finally(about.reload))}
  />
  {#if saving.error}<div><Failure of={saving} /></div>{/if}
  <div class="row wrap">
    <div class="grow">
      <strong>Stop shortcut</strong>
      <p class="muted small">It works in any app, while Deskbridge is started.</p>
    </div>
    <code>{about.value?.stopShortcut}</code>
  </div>
</div>

<h2 class="section">On this computer</h2>
<Server {status} />

<h2 class="section">Matrix</h2>
<Account {status} {onconnect} />

<h2 class="section">System</h2>
<Requirements />

<div class="row wrap">
  <p class="grow muted small">
    Deskbridge {about.value?.version}. Its setup is in {status.storage}.
    {#if status.keyPlace === "file"}No keyring answered, so its key is in an owner-only file there.{/if}
  </p>
  <button onclick={backend.Quit}>Quit Deskbridge</button>
</div>
