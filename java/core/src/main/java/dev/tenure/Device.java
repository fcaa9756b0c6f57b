package dev.tenure;

import java.util.List;

/** Where an array's memory lies and its operations run. */
public final class Device {
  private static final Device CPU = new Device();

  private Device() {}

  /** Returns the processor and its main memory. */
  public static Device cpu() {
    return CPU;
  }

  /**
   * Returns a CUDA device. Tenure never falls back to the CPU in its place.
   *
   * @throws DeviceException if it is not {@linkplain #available() available}
   */
  @SuppressWarnings("DoNotCallSuggester") // Asking is legitimate, and so is the answer.
  public static Device cuda(int index) {
    throw new DeviceException(
        "cuda:" + index + " is not available: this version of Tenure has no CUDA back end");
  }

  /** Returns the devices that can be used, the CPU first. */
  public static List<Device> available() {
    return List.of(CPU);
  }

  @Override
  public String toString() {
    return "cpu";
  }
}
