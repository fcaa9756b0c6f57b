/** Tokenizers and language models. */
module dev.tenure.text {
  requires transitive dev.tenure;
  requires com.fasterxml.jackson.core;
  requires com.fasterxml.jackson.jr.ob;
  requires static org.jspecify;

  exports dev.tenure.text;
}
