package dev.tenure.graph;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** What a {@link CompiledFunction} does for one signature, and the memory that it takes. */
public final class Plan {
  /** One pass over memory, or one loop or branch. */
  public static final class Kernel {
    private final String description;
    private final Duration time;

    private Kernel(String description, Duration time) {
      this.description = description;
      this.time = time;
    }

    /** Returns the primitives in it and the arrays that it gives, as text for people to read. */
    public String description() {
      return description;
    }

    /** Returns how long it took, which is zero unless the plan is a profile. */
    public Duration time() {
      return time;
    }

    @Override
    public String toString() {
      return description;
    }
  }

  private final List<Kernel> kernels;
  private final long activationBytes;
  private final List<Long> scratchSlots;
  private final boolean lowerBound;
  private final boolean profiled;

  /** Reads what {@code Native.report} gives. */
  Plan(Object[] report, boolean profiled) {
    long[] numbers = (long[]) report[0];
    List<Kernel> found = new ArrayList<>();
    for (int i = 1; i < report.length; i++) {
      found.add(new Kernel((String) report[i], Duration.ofNanos(numbers[i - 1])));
    }
    this.kernels = List.copyOf(found);
    this.lowerBound = numbers[found.size()] != 0;
    this.activationBytes = numbers[found.size() + 1];
    this.scratchSlots = Arrays.stream(numbers, found.size() + 2, numbers.length).boxed().toList();
    this.profiled = profiled;
  }

  /** Returns the kernels, in the order in which they run. */
  public List<Kernel> kernels() {
    return kernels;
  }

  /**
   * Returns the bytes that a run takes for its intermediate arrays and its results. Intermediate
   * arrays that are not needed at the same time share their bytes.
   */
  public long activationBytes() {
    return activationBytes;
  }

  /** Returns the bytes of each slot of working memory, which all the kernels share. */
  public List<Long> scratchSlots() {
    return scratchSlots;
  }

  /** Returns the sum of {@link #scratchSlots}. */
  public long scratchBytes() {
    return scratchSlots.stream().mapToLong(Long::longValue).sum();
  }

  /**
   * Returns whether a run takes more memory than {@link #activationBytes} and {@link
   * #scratchBytes}. That is so where a shape depends on elements, as with a mask or the gradient of
   * a {@link Control#whileLoop}.
   */
  public boolean isLowerBound() {
    return lowerBound;
  }

  /** Returns a line for each kernel, with its time if this is a profile, and one for the memory. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (Kernel kernel : kernels) {
      if (profiled) {
        text.append(String.format(Locale.ROOT, "%10.1f us  ", kernel.time.toNanos() / 1e3));
      }
      text.append(kernel).append('\n');
    }
    return text
        + (lowerBound ? "activations: at least " : "activations: ")
        + activationBytes
        + " bytes, scratch: "
        + scratchBytes()
        + " bytes";
  }
}
