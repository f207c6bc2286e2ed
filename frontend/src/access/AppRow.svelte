<script lang="ts">
  import type { Snippet } from "svelte";
  import { backend, type App } from "../backend";

  const { app, children }: { app: App; children: Snippet } = $props();
  const id = $derived(app.id);
</script>

<div class="row">
  <span class="icon">
    {#await backend.AppIcon(id) then icon}
      {#if icon}<img src={icon} alt="" />{:else}<span aria-hidden="true">{[...app.name][0]}</span>{/if}
    {/await}
  </span>
  <div class="grow">
    <p>{app.name} <span class="muted small">{app.running ? "· running" : ""}</span></p>
    <p class="muted small">{app.id}</p>
    {#if app.warning}<p class="small warning">{app.warning}</p>{/if}
  </div>
  {@render children()}
</div>

<style>
  .icon,
  .icon > * {
    flex: none;
    width: 28px;
    height: 28px;
  }
  .icon span {
    display: block;
    border-radius: 6px;
    background: var(--line);
    font-weight: 600;
    line-height: 28px;
    text-align: center;
  }
  .warning {
    margin-top: 3px;
    padding: 3px 7px;
    border-radius: 5px;
    background: var(--caution-wash);
  }
</style>
