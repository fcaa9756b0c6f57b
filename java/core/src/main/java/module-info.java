/** N-dimensional arrays whose native memory is owned by scopes. */
@SuppressWarnings("module") // The modules that it names are compiled later.
module dev.tenure {
  requires java.management;
  requires jdk.jfr;
  requires static java.desktop;
  requires static org.jspecify;

  exports dev.tenure;
  exports dev.tenure.graph;
  exports dev.tenure.memory;
  exports dev.tenure.onnx;
  exports dev.tenure.train;
  exports dev.tenure.internal to
      dev.tenure.interop.arrow,
      dev.tenure.text;
  exports dev.tenure.internal.lang to
      dev.tenure.syntax;
  exports dev.tenure.internal.scope to
      dev.tenure.syntax;
}
