// Generated from the catalogue in rust/ops by ./dev codegen.
package dev.tenure.internal.bridge;

/** Identifies the catalogue whose operation numbers the generated methods use. */
final class Catalogue {
  static final long FINGERPRINT = 0x7e278b1b9e479073L;

  private Catalogue() {}
}
