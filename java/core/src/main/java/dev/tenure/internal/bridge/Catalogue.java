// Generated from the catalogue in rust/ops by ./dev codegen.
package dev.tenure.internal.bridge;

/** Identifies the catalogue whose operation numbers the generated methods use. */
final class Catalogue {
  static final long FINGERPRINT = 0x4bff437a9a4e2af1L;

  private Catalogue() {}
}
