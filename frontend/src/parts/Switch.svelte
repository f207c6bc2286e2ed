<script lang="ts">
  interface Props {
    label: string;
    detail: string;
    on: boolean;
    /** Asks for a change. The switch moves only when `on` does. */
    onchange: (on: boolean) => void;
  }
  const { label, detail, on, onchange }: Props = $props();
  const id = $props.id();
</script>

<div class="row">
  <div class="grow">
    <label for={id}><strong>{label}</strong></label>
    <p class="muted small" id="{id}-detail">{detail}</p>
  </div>
  <button
    {id}
    type="button"
    role="switch"
    aria-checked={on}
    aria-label={label}
    aria-describedby="{id}-detail"
    onclick={() => onchange(!on)}
  ></button>
</div>

<style>
  button {
    width: 38px;
    height: 22px;
    padding: 2px;
    border: 0;
    border-radius: 11px;
    background: var(--edge);
  }
  button::before {
    display: block;
    width: 18px;
    height: 18px;
    border-radius: 50%;
    background: #ffffff;
    content: "";
  }
  button[aria-checked="true"] {
    padding-left: 18px;
    background: var(--accent);
  }
</style>
