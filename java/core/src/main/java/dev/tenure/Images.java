package dev.tenure;

import static java.util.Objects.requireNonNull;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferUShort;
import java.awt.image.Raster;
import java.nio.ByteBuffer;
import java.nio.ShortBuffer;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Converts between arrays and {@link BufferedImage}s. The array of an image has the shape {@code
 * (height, width)} if it is grey, and otherwise {@code (height, width, channels)}, in the order
 * red, green, blue, alpha. That is what Pillow gives NumPy.
 *
 * <p>Only this class needs the module {@code java.desktop}.
 */
@SuppressWarnings("exports") // Its callers read java.desktop themselves.
public final class Images {
  /** The types of samples that are measurements, and have no usual range of brightness. */
  private static final Map<Integer, DType> WIDE =
      Map.of(
          DataBuffer.TYPE_SHORT, DType.INT16,
          DataBuffer.TYPE_INT, DType.INT32,
          DataBuffer.TYPE_FLOAT, DType.FLOAT32,
          DataBuffer.TYPE_DOUBLE, DType.FLOAT64);

  private Images() {}

  /**
   * Copies an image into an array of {@code UINT8}, or of {@code UINT16} if it is grey with 16
   * bits. Grey values are those that are stored, with no change of gamma. A palette is looked up.
   * Signed and floating-point samples keep their type.
   */
  public static NDArray toArray(BufferedImage image) {
    int width = requireNonNull(image, "the image is null").getWidth();
    ColorModel model = image.getColorModel();
    DType stored = model instanceof ComponentColorModel ? WIDE.get(model.getTransferType()) : null;
    if (stored != null) {
      return measurements(image.getRaster(), stored);
    }
    boolean isGrey =
        model instanceof ComponentColorModel
            && model.getColorSpace().getType() == ColorSpace.TYPE_GRAY
            && model.getTransferType() <= DataBuffer.TYPE_USHORT
            && !model.isAlphaPremultiplied();
    boolean isWide = isGrey && model.getTransferType() == DataBuffer.TYPE_USHORT;
    int channels = (isGrey ? 1 : 3) + (model.hasAlpha() ? 1 : 0);
    int[] pixels = new int[Math.multiplyExact(width, channels)];
    ByteBuffer row = ByteBuffer.allocate(Math.multiplyExact(pixels.length, isWide ? 2 : 1));
    // Java's own conversion of these is slow, and changes no value.
    boolean isStored = isGrey || isPlainColour(model);
    NDArray array =
        ND.zeros(isWide ? DType.UINT16 : DType.UINT8, shapeOf(image.getRaster(), channels));
    for (int y = 0; y < image.getHeight(); y++) {
      if (isStored) {
        image.getRaster().getPixels(0, y, width, 1, pixels);
      } else {
        unpack(image.getRGB(0, y, width, 1, null, 0, width), channels, pixels);
      }
      for (int i = 0; i < pixels.length; i++) {
        var unused = isWide ? row.putShort(2 * i, (short) pixels[i]) : row.put(i, (byte) pixels[i]);
      }
      array.copyFrom((long) y * pixels.length, row);
    }
    return array;
  }

  private static NDArray measurements(Raster raster, DType dtype) {
    double[] row = new double[Math.multiplyExact(raster.getWidth(), raster.getNumBands())];
    NDArray array = ND.zeros(dtype, shapeOf(raster, raster.getNumBands()));
    for (int y = 0; y < raster.getHeight(); y++) {
      raster.getPixels(0, y, raster.getWidth(), 1, row);
      array.copyFrom((long) y * row.length, row, 0, row.length);
    }
    return array;
  }

  private static Shape shapeOf(Raster raster, int channels) {
    return channels == 1
        ? Shape.of(raster.getHeight(), raster.getWidth())
        : Shape.of(raster.getHeight(), raster.getWidth(), channels);
  }

  private static boolean isPlainColour(ColorModel model) {
    return model instanceof ComponentColorModel
        && model.getColorSpace().isCS_sRGB()
        && !model.isAlphaPremultiplied()
        && IntStream.of(model.getComponentSize()).allMatch(bits -> bits == Byte.SIZE);
  }

  private static void unpack(int[] packed, int channels, int[] samples) {
    for (int x = 0; x < packed.length; x++) {
      int rgba = Integer.rotateLeft(packed[x], Byte.SIZE);
      for (int channel = 0; channel < channels; channel++) {
        samples[x * channels + channel] = rgba >>> (24 - Byte.SIZE * channel);
      }
    }
  }

  /**
   * Copies an array with 1 to 4 channels, or with no axis for them, into a new image. It takes
   * {@code UINT8}, {@code BOOL}, and floats, where 0 is black, 1 is white, and other values are
   * clipped. It also takes {@code UINT16} for grey.
   *
   * @throws ShapeException if the array is empty or has another shape
   * @throws DTypeException if it has another dtype
   */
  public static BufferedImage toImage(NDArray array) {
    Shape shape = requireNonNull(array, "the array is null").shape();
    long channels = shape.rank() == 3 ? shape.dim(2) : shape.rank() == 2 ? 1 : 0;
    if (channels < 1
        || channels > 4
        || shape.size() == 0
        || shape.size() > Transfers.MAX_JAVA_LENGTH) {
      throw new ShapeException(
          ("toImage: shape %s is not that of an image, which is (height, width) or (height, width,"
                  + " 1 to 4), with 1 to 2^31 elements. Move channels last with moveaxis(0, -1).")
              .formatted(shape));
    }
    boolean isWide = array.dtype() == DType.UINT16 && channels == 1;
    int type =
        switch ((int) channels) {
          case 1 -> isWide ? BufferedImage.TYPE_USHORT_GRAY : BufferedImage.TYPE_BYTE_GRAY;
          case 3 -> BufferedImage.TYPE_3BYTE_BGR;
          default -> BufferedImage.TYPE_4BYTE_ABGR;
        };
    return ResourceScope.using(
        () -> {
          NDArray samples = isWide ? array : bytesOf(array);
          var image = new BufferedImage((int) shape.dim(1), (int) shape.dim(0), type);
          DataBuffer data = image.getRaster().getDataBuffer();
          if (data instanceof DataBufferUShort wide) {
            samples.copyTo(ShortBuffer.wrap(wide.getData()));
          } else {
            samples = channels == 2 ? samples.take(ND.array(new long[] {0, 0, 0, 1}), -1) : samples;
            (channels > 1 ? samples.flip(-1) : samples)
                .copyTo(ByteBuffer.wrap(((DataBufferByte) data).getData()));
          }
          return image;
        });
  }

  private static NDArray bytesOf(NDArray array) {
    DType dtype = array.dtype();
    if (dtype == DType.UINT8) {
      return array;
    }
    if (dtype != DType.BOOL && !dtype.isFloat()) {
      throw new DTypeException(
          "toImage: %s has no usual range of brightness. Cast to UINT8, or scale to floats from 0 to 1."
              .formatted(dtype));
    }
    return array.astype(DType.FLOAT32).nanToNum().clip(0, 1).mul(255).round().astype(DType.UINT8);
  }
}
