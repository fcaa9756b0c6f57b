// Generated from the catalogue in rust/ops by ./dev codegen.
package dev.tenure.internal.bridge;

/** Identifies the catalogue whose operation numbers the generated methods use. */
final class Catalogue {
  static final long FINGERPRINT = 0x5ca57ee3d9900e86L;

  private Catalogue() {}
}
