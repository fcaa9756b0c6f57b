package dev.tenure;

import dev.tenure.internal.bridge.Native;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;

/**
 * Where an array's memory lies and its operations run. There is one object for each device.
 *
 * <p>An operation runs where its arrays are, and throws {@link DeviceException} if they are on
 * different devices. {@link NDArray#to} moves one.
 */
public final class Device {
  private static final Device CPU = new Device(-1);
  private static final ConcurrentMap<Integer, Device> CUDA = new ConcurrentHashMap<>();

  private final int index;

  private Device(int index) {
    this.index = index;
  }

  /** Returns the processor and its main memory. */
  public static Device cpu() {
    return CPU;
  }

  /**
   * Opens a CUDA device, counted from 0, and returns it. Tenure never falls back to the CPU in its
   * place.
   *
   * @throws DeviceException that says what is missing, if it is not {@linkplain #available()
   *     available}
   */
  public static Device cuda(int index) {
    Native.openDevice(index);
    return of(index);
  }

  static Device of(int index) {
    return index < 0 ? CPU : CUDA.computeIfAbsent(index, Device::new);
  }

  /**
   * Returns the devices that can be used, the CPU first. It never throws, and {@link Tenure#info}
   * says why any is left out.
   */
  public static List<Device> available() {
    List<Device> devices = new ArrayList<>(List.of(CPU));
    try {
      for (long index : Native.availableDevices()) {
        devices.add(of((int) index));
      }
    } catch (LinkageError | TenureException unusable) {
      return List.of(CPU);
    }
    return List.copyOf(devices);
  }

  /** Returns the number that {@link #cuda} takes, or -1 for the CPU. */
  public int index() {
    return index;
  }

  /**
   * Waits until the work that has been queued on this device is done. Reading an array waits by
   * itself, so this is needed only for timing.
   *
   * @throws DeviceException if some of that work has failed
   */
  public void synchronize() {
    Native.synchronize(index);
  }

  @Override
  public String toString() {
    return index < 0 ? "cpu" : "cuda:" + index;
  }
}
