<template>
  <!-- decoy -->
  <todo-row title="decoy" /><decoy>decoy</decoy>
  <TodoRow class="decoy" @click="increment(1)" :decoy="total" v-if="shown">decoy {{ label("decoy") }}</TodoRow>
</template>
<script setup lang="ts">
import TodoRow from "./TodoRow.vue";
function increment(step: number) {}
</script>
<style>.decoy { color: red }</style>
