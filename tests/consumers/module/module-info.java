module app {
  requires dev.tenure;
}
