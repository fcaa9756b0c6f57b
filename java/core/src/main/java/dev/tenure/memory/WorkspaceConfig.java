package dev.tenure.memory;

import static java.util.Objects.requireNonNull;

import dev.tenure.ArgumentException;
import dev.tenure.Device;
import dev.tenure.internal.bridge.Native;
import dev.tenure.internal.io.PathAccess;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link Workspace}: an immutable value. With none set, a workspace learns its
 * size from the first cycle, regrows when it overflows, and shrinks when it is long underused.
 */
public final class WorkspaceConfig {
  private record Settings(
      long initialSize,
      long minSize,
      long maxSize,
      double overallocation,
      int learningCycles,
      Spill spill,
      int shrinkAfter,
      int ring,
      @Nullable Path mappedIn,
      Device device) {}

  private final Settings settings;

  private WorkspaceConfig(Settings settings) {
    this.settings = settings;
  }

  /** Returns a builder with nothing set. */
  public static Builder builder() {
    return new Builder();
  }

  int ring() {
    return settings.ring;
  }

  Device device() {
    return settings.device;
  }

  WorkspaceConfig on(Device device) {
    Settings s = settings;
    return new WorkspaceConfig(
        new Settings(
            s.initialSize,
            s.minSize,
            s.maxSize,
            s.overallocation,
            s.learningCycles,
            s.spill,
            s.shrinkAfter,
            s.ring,
            s.mappedIn,
            device));
  }

  /** Makes a native arena with these settings, and returns its id. */
  @SuppressWarnings("EnumOrdinal") // A policy crosses as its ordinal.
  long newArena() {
    Settings s = settings;
    long[] numbers = {
      s.initialSize,
      s.minSize,
      s.maxSize,
      s.learningCycles,
      s.spill.ordinal(),
      s.shrinkAfter,
      Math.max(s.ring, 1)
    };
    return Native.newArena(
        s.device.index(),
        numbers,
        s.overallocation,
        s.mappedIn == null ? null : PathAccess.toNative(s.mappedIn));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WorkspaceConfig config && settings.equals(config.settings);
  }

  @Override
  public int hashCode() {
    return settings.hashCode();
  }

  @Override
  public String toString() {
    return settings.toString().replaceFirst("Settings", "WorkspaceConfig");
  }

  /** Gathers settings. Sizes are in bytes, and {@link #build} checks them all. */
  public static final class Builder {
    private long initialSize;
    private long minSize;
    private long maxSize = Long.MAX_VALUE;
    private double overallocation = 0.25;
    private @Nullable Integer learningCycles;
    private Spill spill = Spill.REGROW;
    private @Nullable Integer shrinkAfter;
    private @Nullable Integer ring;
    private @Nullable Path mappedIn;
    private Device device = Device.cpu();

    private Builder() {}

    /** Sets the capacity to allocate at once. The arena never shrinks below it. */
    public Builder initialSize(long bytes) {
      initialSize = bytes;
      return this;
    }

    /** Sets the least capacity, whatever is learnt. */
    public Builder minSize(long bytes) {
      minSize = bytes;
      return this;
    }

    /** Sets the greatest capacity, whatever is learnt. */
    public Builder maxSize(long bytes) {
      maxSize = bytes;
      return this;
    }

    /**
     * Sets the fraction to add to a measured need when choosing a capacity. The default is 0.25.
     */
    public Builder overallocation(double fraction) {
      overallocation = fraction;
      return this;
    }

    /**
     * Sets how many cycles to watch before choosing a capacity: 0 for none, 1 for the first, or
     * more. Until then, what does not fit spills. The default is 0 if there is an initial size, and
     * otherwise 1.
     */
    public Builder learningCycles(int cycles) {
      learningCycles = cycles;
      return this;
    }

    /** Sets what happens to an array that does not fit. The default is {@link Spill#REGROW}. */
    public Builder spill(Spill policy) {
      spill = requireNonNull(policy, "the policy is null");
      return this;
    }

    /**
     * Sets how many cycles in a row must need a quarter of the capacity or less before a regrowing
     * arena shrinks to fit them. The default is 32.
     */
    public Builder shrinkAfter(int cycles) {
      shrinkAfter = cycles;
      return this;
    }

    /**
     * Lets a cycle's arrays outlive its scope, until the {@code cycles}th later cycle is entered.
     * With 2, each cycle can read the one before it.
     */
    public Builder ring(int cycles) {
      ring = cycles;
      return this;
    }

    /**
     * Backs the arena with a memory-mapped file in {@code directory}, in place of RAM. The file is
     * temporary and private, and does not count against the device's limit.
     */
    public Builder mappedIn(Path directory) {
      mappedIn = requireNonNull(directory, "the directory is null");
      return this;
    }

    /**
     * Sets the device whose arrays it holds. The default is the CPU. Arrays on any other come from
     * that device's pool, and are freed with the cycle all the same.
     */
    public Builder device(Device device) {
      this.device = requireNonNull(device, "the device is null");
      return this;
    }

    /**
     * Returns the config.
     *
     * @throws ArgumentException if a setting is out of range, or contradicts another
     */
    public WorkspaceConfig build() {
      int learning = learningCycles != null ? learningCycles : initialSize > 0 ? 0 : 1;
      require(
          initialSize >= 0 && minSize >= 0 && maxSize > 0,
          "sizes cannot be negative, and maxSize cannot be 0");
      require(
          initialSize <= maxSize, "initialSize " + initialSize + " is above maxSize " + maxSize);
      require(minSize <= maxSize, "minSize " + minSize + " is above maxSize " + maxSize);
      require(
          initialSize == 0 || initialSize >= minSize,
          "initialSize " + initialSize + " is below minSize " + minSize);
      require(
          overallocation >= 0 && Double.isFinite(overallocation),
          "overallocation must be finite and not negative");
      require(learning >= 0, "learningCycles cannot be negative");
      require(ring == null || ring > 0, "a ring needs at least one cycle");
      require(shrinkAfter == null || shrinkAfter > 0, "shrinkAfter needs at least one cycle");
      require(
          shrinkAfter == null || spill == Spill.REGROW,
          "shrinkAfter needs Spill.REGROW, or the arena could not grow back");
      require(
          initialSize > 0 || minSize > 0 || learning > 0 || spill == Spill.REGROW,
          "with no size, no learning and no regrowing, the arena would stay empty");
      require(
          mappedIn == null || mappedIn.getFileSystem().equals(FileSystems.getDefault()),
          "mappedIn needs a directory of the default file system");
      return new WorkspaceConfig(
          new Settings(
              initialSize,
              minSize,
              maxSize,
              overallocation,
              learning,
              spill,
              shrinkAfter == null ? 32 : shrinkAfter,
              ring == null ? 0 : ring,
              mappedIn,
              device));
    }

    private static void require(boolean holds, String otherwise) {
      if (!holds) {
        throw new ArgumentException("workspace config: " + otherwise);
      }
    }
  }
}
