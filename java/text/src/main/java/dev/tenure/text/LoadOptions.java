package dev.tenure.text;

import static java.util.Objects.requireNonNull;

import dev.tenure.DType;
import dev.tenure.DTypeException;
import dev.tenure.Device;
import dev.tenure.ND;
import dev.tenure.Quantization;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link LanguageModel} is loaded. It never changes: each method returns a changed copy.
 *
 * <pre>{@code
 * LoadOptions.defaults().quantize(Quantization.Q4_0)
 * }</pre>
 */
public final class LoadOptions {
  private static final LoadOptions DEFAULTS = new LoadOptions(null, null, false, Device.cpu());

  final @Nullable Quantization quantization;
  final @Nullable DType cacheType;
  final boolean maps;
  final Device device;

  private LoadOptions(
      @Nullable Quantization quantization, @Nullable DType cacheType, boolean maps, Device device) {
    this.quantization = quantization;
    this.cacheType = cacheType;
    this.maps = maps;
    this.device = device;
  }

  /** Returns the options that read the weights into main memory, as they are stored. */
  public static LoadOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Quantises the matrices that are stored as floats. As in llama.cpp, the embedding and the output
   * keep 6 bits or more, and a matrix whose rows do not fit the blocks gets a slightly larger
   * format.
   */
  public LoadOptions quantize(Quantization format) {
    return new LoadOptions(requireNonNull(format, "the format is null"), cacheType, maps, device);
  }

  /**
   * Sets the dtype of keys and values: {@code FLOAT16}, {@code BFLOAT16} or {@code FLOAT32}. By
   * default a GGUF or quantised model has {@code FLOAT16}, as in llama.cpp. Any other has {@code
   * FLOAT32}, and so follows {@code transformers} as closely as it can.
   */
  public LoadOptions cacheType(DType dtype) {
    if (!dtype.isFloat() || dtype == DType.FLOAT64) {
      throw new DTypeException("cacheType: choose float16, bfloat16 or float32, not " + dtype);
    }
    return new LoadOptions(quantization, dtype, maps, device);
  }

  /**
   * Leaves the weights in their files, which makes loading nearly instant. As with {@link ND#map},
   * the files must not be changed or truncated while the model is open, or the JVM may crash.
   */
  public LoadOptions mapped() {
    return new LoadOptions(quantization, cacheType, true, device);
  }

  /** Puts the weights and the caches on {@code device}, where the logits then are too. */
  public LoadOptions device(Device device) {
    return new LoadOptions(
        quantization, cacheType, maps, requireNonNull(device, "the device is null"));
  }
}
