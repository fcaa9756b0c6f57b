module app {
  requires dev.tenure.text;
}
