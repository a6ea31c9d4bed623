<script lang="ts">
  export let total: number;
  function increment() {}
</script>
<!-- decoy -->
<Row class="decoy {tone}" on:click={increment} use:focus>decoy {label("decoy")}</Row>
{#if ready()}decoy{/if}
{#snippet cell(value)}decoy{/snippet}
{@render cell(1)}
<style>.decoy { color: red }</style>
