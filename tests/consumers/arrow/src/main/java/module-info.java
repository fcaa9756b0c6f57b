module app {
  requires dev.tenure.interop.arrow;
}
