<script lang="ts">
  import { backend, type ProxyChoice } from "../backend";
  import Switch from "../parts/Switch.svelte";

  const { proxy, needed, onchange }: { proxy: ProxyChoice; needed: boolean; onchange: (proxy: ProxyChoice) => void } =
    $props();
  let open = $state(false);
  $effect(() => {
    if (needed || proxy.cloudflareAccess || proxy.headersFile) open = true;
  });

  async function pick(): Promise<void> {
    const headersFile = await backend.PickHeadersFile();
    if (headersFile) onchange({ ...proxy, headersFile });
  }
</script>

<details bind:open>
  <summary>The homeserver is behind a proxy</summary>
  <div class="card">
    <Switch
      label="Cloudflare Access"
      detail="It needs the cloudflared program, which opens your browser."
      on={proxy.cloudflareAccess}
      onchange={(cloudflareAccess) => onchange({ ...proxy, cloudflareAccess })}
    />
    <div class="row wrap">
      <div class="grow">
        <strong>Headers file</strong>
        <p class="muted small">
          {proxy.headersFile || "A JSON file that only you can read, with the headers that the proxy wants."}
        </p>
      </div>
      {#if proxy.headersFile}
        <button type="button" aria-label="Remove headers file" onclick={() => onchange({ ...proxy, headersFile: "" })}>
          Remove
        </button>
      {:else}
        <button type="button" onclick={pick}>Choose File…</button>
      {/if}
    </div>
  </div>
</details>
