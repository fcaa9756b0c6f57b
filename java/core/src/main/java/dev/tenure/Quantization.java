package dev.tenure;

/**
 * GGUF's formats of quantised blocks. A block holds a run of one row's weights as small whole
 * numbers, with the scales that turn those back into floats.
 */
public enum Quantization {
  /** 8 bits and a scale for each 32 weights, which makes 8.5 bits a weight. */
  Q8_0(32, 34),
  /** 4 bits and a scale for each 32 weights, which makes 4.5 bits a weight. */
  Q4_0(32, 18),
  /** As {@link #Q4_0} with an offset, which makes 5 bits a weight. */
  Q4_1(32, 20),
  /** 5 bits and a scale for each 32 weights, which makes 5.5 bits a weight. */
  Q5_0(32, 22),
  /** As {@link #Q5_0} with an offset, which makes 6 bits a weight. */
  Q5_1(32, 24),
  /** 4 bits in blocks of 256, with 4.5 bits a weight. It is more accurate than {@link #Q4_0}. */
  Q4_K(256, 144),
  /** 5 bits in blocks of 256, with 5.5 bits a weight. */
  Q5_K(256, 176),
  /** 6 bits in blocks of 256, with 6.56 bits a weight. */
  Q6_K(256, 210);

  private final int blockSize;
  private final int blockBytes;

  Quantization(int blockSize, int blockBytes) {
    this.blockSize = blockSize;
    this.blockBytes = blockBytes;
  }

  /** Returns the weights in a block. The length of a row must be a multiple of this. */
  public int blockSize() {
    return blockSize;
  }

  /** Returns the bytes of a block. */
  public int blockBytes() {
    return blockBytes;
  }
}
