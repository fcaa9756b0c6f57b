package dev.tenure.memory;

/** Ways to take workspaces' arenas out of the picture. None changes a result or a lifetime. */
public enum DebugMode {
  /** Workspaces work as configured. */
  DISABLED,
  /** Every array spills, whatever the {@link Spill} policy. Workspaces still measure their need. */
  SPILL_EVERYTHING,
  /** Arrays go to ordinary memory without their workspace knowing of them. */
  BYPASS_EVERYTHING
}
