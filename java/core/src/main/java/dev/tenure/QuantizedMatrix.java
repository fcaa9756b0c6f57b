package dev.tenure;

import static java.util.Objects.requireNonNull;

/**
 * A matrix of weights that stays in GGUF's quantised blocks. As in PyTorch's {@code Linear}, its
 * shape is {@code (outputs, inputs)}.
 *
 * <pre>{@code
 * QuantizedMatrix small = QuantizedMatrix.of(weight, Quantization.Q4_0);
 * NDArray y = x.linear(small);
 * }</pre>
 *
 * <p>It never changes, and threads may share it. A scope owns it, as it does an array.
 */
public final class QuantizedMatrix extends ScopedResource implements NativeResource {
  /** No one else has this array, whose handle is also this matrix's. */
  final NDArray blocks;

  private final Quantization format;
  private final Shape shape;

  QuantizedMatrix(NDArray blocks, Quantization format) {
    super(blocks);
    this.blocks = blocks;
    this.format = format;
    this.shape = Shape.of(blocks.dim(0), blocks.dim(1) / format.blockBytes() * format.blockSize());
  }

  /**
   * Quantises a matrix, whose rows must be a multiple of {@link Quantization#blockSize} long.
   *
   * @throws ArgumentException if a weight is NaN or beyond the range of {@code FLOAT16}
   */
  public static QuantizedMatrix of(NDArray weight, Quantization format) {
    requireNonNull(format, "the format is null");
    if (weight.rank() != 2) {
      throw new ShapeException("QuantizedMatrix.of: " + weight.shape() + " is no matrix");
    }
    return new QuantizedMatrix(ND.quantize(weight, format.name()), format);
  }

  /** Makes a matrix of {@code UINT8} blocks, with those of one row of weights in each row. */
  public static QuantizedMatrix fromBlocks(NDArray blocks, Quantization format) {
    requireNonNull(format, "the format is null");
    if (blocks.dtype() != DType.UINT8) {
      throw new DTypeException("fromBlocks: blocks must be uint8, not " + blocks.dtype());
    }
    if (blocks.rank() != 2 || blocks.dim(1) % format.blockBytes() != 0) {
      throw new ShapeException(
          "fromBlocks: %s is no matrix of %s blocks, which have %d bytes each"
              .formatted(blocks.shape(), format, format.blockBytes()));
    }
    return new QuantizedMatrix(
        ResourceScope.using(() -> blocks.flatten().reshape(blocks.shape())), format);
  }

  /** Returns its blocks as a new {@code UINT8} array, which shares its memory and can be saved. */
  public NDArray blocks() {
    return blocks.get(Index.all());
  }

  /** Returns its weights, as {@code FLOAT32}. */
  public NDArray dequantize() {
    return ND.dequantize(blocks, format.name());
  }

  /**
   * Returns the weights of some rows, as {@code FLOAT32}, which is the look-up of an embedding. The
   * result has the shape of the integer array {@code rows}, and then the axis of inputs.
   */
  public NDArray take(NDArray rows) {
    try (NDArray picked = blocks.take(rows, 0)) {
      return ND.dequantize(picked, format.name());
    }
  }

  /** Returns {@code (outputs, inputs)}. */
  public Shape shape() {
    handle().checkOpen();
    return shape;
  }

  /** Returns the format of its blocks. */
  public Quantization format() {
    return format;
  }

  /** Returns the size of its blocks. */
  public long bytes() {
    return blocks.size();
  }

  /** Returns where it lies. */
  public Device device() {
    return blocks.device();
  }

  /** Returns a new matrix with the same weights on {@code device}. */
  public QuantizedMatrix to(Device device) {
    return new QuantizedMatrix(blocks.to(device), format);
  }

  /** Takes this matrix out of its scope, and returns it. */
  public QuantizedMatrix detach() {
    blocks.detach();
    return this;
  }

  @Override
  public void close() {
    blocks.close();
  }

  @Override
  public boolean isClosed() {
    return blocks.isClosed();
  }

  @Override
  public String toString() {
    return format + " matrix " + shape + (isClosed() ? " <closed>" : "");
  }
}
