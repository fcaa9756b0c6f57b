/** N-dimensional arrays whose native memory is owned by scopes. */
module dev.tenure {
  requires java.management;
  requires jdk.jfr;
  requires static org.jspecify;

  exports dev.tenure;
  exports dev.tenure.memory;
}
