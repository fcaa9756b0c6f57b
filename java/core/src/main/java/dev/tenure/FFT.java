package dev.tenure;

import org.jspecify.annotations.Nullable;

/**
 * Fourier transforms of any length, with windows and spectrograms. It is NumPy's {@code numpy.fft}.
 *
 * <pre>{@code
 * NDArray power = FFT.rfft(signal).abs().square();
 * NDArray hertz = FFT.rfftfreq(signal.dim(-1), 1.0 / sampleRate);
 * }</pre>
 */
public final class FFT {
  private FFT() {}

  // The rest is generated from the catalogue in rust/ops by ./dev codegen.

  /**
   * Gives the discrete Fourier transform along {@code axis}, of any length. With {@code n}, that
   * axis is first cut, or padded with zeros, to so many elements.
   *
   * <p>{@code norm} says which direction divides by the length: {@code "backward"} or {@code
   * "forward"}. With {@code "ortho"}, each divides by its square root. {@code float32} and narrower
   * floats give {@code complex64}, and integers give {@code complex128}.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray fft(NDArray x) {
    return new Call(245).put(x).absent().put(-1).text("backward").run();
  }

  /**
   * Gives the discrete Fourier transform along {@code axis}, of any length. With {@code n}, that
   * axis is first cut, or padded with zeros, to so many elements.
   *
   * <p>{@code norm} says which direction divides by the length: {@code "backward"} or {@code
   * "forward"}. With {@code "ortho"}, each divides by its square root. {@code float32} and narrower
   * floats give {@code complex64}, and integers give {@code complex128}.
   */
  public static NDArray fft(NDArray x, int axis, String norm) {
    return new Call(245).put(x).absent().put(axis).text(norm).run();
  }

  /**
   * Gives the discrete Fourier transform along {@code axis}, of any length. With {@code n}, that
   * axis is first cut, or padded with zeros, to so many elements.
   *
   * <p>{@code norm} says which direction divides by the length: {@code "backward"} or {@code
   * "forward"}. With {@code "ortho"}, each divides by its square root. {@code float32} and narrower
   * floats give {@code complex64}, and integers give {@code complex128}.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray fft(NDArray x, long n) {
    return new Call(245).put(x).present().put(n).put(-1).text("backward").run();
  }

  /**
   * Gives the discrete Fourier transform along {@code axis}, of any length. With {@code n}, that
   * axis is first cut, or padded with zeros, to so many elements.
   *
   * <p>{@code norm} says which direction divides by the length: {@code "backward"} or {@code
   * "forward"}. With {@code "ortho"}, each divides by its square root. {@code float32} and narrower
   * floats give {@code complex64}, and integers give {@code complex128}.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray fft(NDArray x, long n, int axis) {
    return new Call(245).put(x).present().put(n).put(axis).text("backward").run();
  }

  /**
   * Gives the discrete Fourier transform along {@code axis}, of any length. With {@code n}, that
   * axis is first cut, or padded with zeros, to so many elements.
   *
   * <p>{@code norm} says which direction divides by the length: {@code "backward"} or {@code
   * "forward"}. With {@code "ortho"}, each divides by its square root. {@code float32} and narrower
   * floats give {@code complex64}, and integers give {@code complex128}.
   */
  public static NDArray fft(NDArray x, long n, int axis, String norm) {
    return new Call(245).put(x).present().put(n).put(axis).text(norm).run();
  }

  /**
   * Undoes {@code fft}, whose parameters it has.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray ifft(NDArray x) {
    return new Call(246).put(x).absent().put(-1).text("backward").run();
  }

  /** Undoes {@code fft}, whose parameters it has. */
  public static NDArray ifft(NDArray x, int axis, String norm) {
    return new Call(246).put(x).absent().put(axis).text(norm).run();
  }

  /**
   * Undoes {@code fft}, whose parameters it has.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray ifft(NDArray x, long n) {
    return new Call(246).put(x).present().put(n).put(-1).text("backward").run();
  }

  /**
   * Undoes {@code fft}, whose parameters it has.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray ifft(NDArray x, long n, int axis) {
    return new Call(246).put(x).present().put(n).put(axis).text("backward").run();
  }

  /** Undoes {@code fft}, whose parameters it has. */
  public static NDArray ifft(NDArray x, long n, int axis, String norm) {
    return new Call(246).put(x).present().put(n).put(axis).text(norm).run();
  }

  /**
   * Gives the first {@code n / 2 + 1} elements of the {@code fft} of a real array, in about half
   * the time. The others are their conjugates.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray rfft(NDArray x) {
    return new Call(247).put(x).absent().put(-1).text("backward").run();
  }

  /**
   * Gives the first {@code n / 2 + 1} elements of the {@code fft} of a real array, in about half
   * the time. The others are their conjugates.
   */
  public static NDArray rfft(NDArray x, int axis, String norm) {
    return new Call(247).put(x).absent().put(axis).text(norm).run();
  }

  /**
   * Gives the first {@code n / 2 + 1} elements of the {@code fft} of a real array, in about half
   * the time. The others are their conjugates.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray rfft(NDArray x, long n) {
    return new Call(247).put(x).present().put(n).put(-1).text("backward").run();
  }

  /**
   * Gives the first {@code n / 2 + 1} elements of the {@code fft} of a real array, in about half
   * the time. The others are their conjugates.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray rfft(NDArray x, long n, int axis) {
    return new Call(247).put(x).present().put(n).put(axis).text("backward").run();
  }

  /**
   * Gives the first {@code n / 2 + 1} elements of the {@code fft} of a real array, in about half
   * the time. The others are their conjugates.
   */
  public static NDArray rfft(NDArray x, long n, int axis, String norm) {
    return new Call(247).put(x).present().put(n).put(axis).text(norm).run();
  }

  /**
   * Undoes {@code rfft}, and gives {@code n} real elements along {@code axis}. By default that is
   * {@code 2 * (m - 1)} for {@code m} complex ones, so a signal of odd length needs its {@code n}.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray irfft(NDArray x) {
    return new Call(248).put(x).absent().put(-1).text("backward").run();
  }

  /**
   * Undoes {@code rfft}, and gives {@code n} real elements along {@code axis}. By default that is
   * {@code 2 * (m - 1)} for {@code m} complex ones, so a signal of odd length needs its {@code n}.
   */
  public static NDArray irfft(NDArray x, int axis, String norm) {
    return new Call(248).put(x).absent().put(axis).text(norm).run();
  }

  /**
   * Undoes {@code rfft}, and gives {@code n} real elements along {@code axis}. By default that is
   * {@code 2 * (m - 1)} for {@code m} complex ones, so a signal of odd length needs its {@code n}.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray irfft(NDArray x, long n) {
    return new Call(248).put(x).present().put(n).put(-1).text("backward").run();
  }

  /**
   * Undoes {@code rfft}, and gives {@code n} real elements along {@code axis}. By default that is
   * {@code 2 * (m - 1)} for {@code m} complex ones, so a signal of odd length needs its {@code n}.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray irfft(NDArray x, long n, int axis) {
    return new Call(248).put(x).present().put(n).put(axis).text("backward").run();
  }

  /**
   * Undoes {@code rfft}, and gives {@code n} real elements along {@code axis}. By default that is
   * {@code 2 * (m - 1)} for {@code m} complex ones, so a signal of odd length needs its {@code n}.
   */
  public static NDArray irfft(NDArray x, long n, int axis, String norm) {
    return new Call(248).put(x).present().put(n).put(axis).text(norm).run();
  }

  /**
   * Gives the real spectrum, of {@code n} elements, of a signal with Hermitian symmetry whose first
   * half is {@code x}. {@code n} is as in {@code irfft}.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray hfft(NDArray x) {
    return new Call(249).put(x).absent().put(-1).text("backward").run();
  }

  /**
   * Gives the real spectrum, of {@code n} elements, of a signal with Hermitian symmetry whose first
   * half is {@code x}. {@code n} is as in {@code irfft}.
   */
  public static NDArray hfft(NDArray x, int axis, String norm) {
    return new Call(249).put(x).absent().put(axis).text(norm).run();
  }

  /**
   * Gives the real spectrum, of {@code n} elements, of a signal with Hermitian symmetry whose first
   * half is {@code x}. {@code n} is as in {@code irfft}.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray hfft(NDArray x, long n) {
    return new Call(249).put(x).present().put(n).put(-1).text("backward").run();
  }

  /**
   * Gives the real spectrum, of {@code n} elements, of a signal with Hermitian symmetry whose first
   * half is {@code x}. {@code n} is as in {@code irfft}.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray hfft(NDArray x, long n, int axis) {
    return new Call(249).put(x).present().put(n).put(axis).text("backward").run();
  }

  /**
   * Gives the real spectrum, of {@code n} elements, of a signal with Hermitian symmetry whose first
   * half is {@code x}. {@code n} is as in {@code irfft}.
   */
  public static NDArray hfft(NDArray x, long n, int axis, String norm) {
    return new Call(249).put(x).present().put(n).put(axis).text(norm).run();
  }

  /**
   * Undoes {@code hfft}.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray ihfft(NDArray x) {
    return new Call(250).put(x).absent().put(-1).text("backward").run();
  }

  /** Undoes {@code hfft}. */
  public static NDArray ihfft(NDArray x, int axis, String norm) {
    return new Call(250).put(x).absent().put(axis).text(norm).run();
  }

  /**
   * Undoes {@code hfft}.
   *
   * <p>Here {@code axis} is -1 and {@code norm} is "backward".
   */
  public static NDArray ihfft(NDArray x, long n) {
    return new Call(250).put(x).present().put(n).put(-1).text("backward").run();
  }

  /**
   * Undoes {@code hfft}.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray ihfft(NDArray x, long n, int axis) {
    return new Call(250).put(x).present().put(n).put(axis).text("backward").run();
  }

  /** Undoes {@code hfft}. */
  public static NDArray ihfft(NDArray x, long n, int axis, String norm) {
    return new Call(250).put(x).present().put(n).put(axis).text(norm).run();
  }

  /**
   * Gives the {@code fft} along each of {@code axes}, by default all. With {@code sizes}, those
   * axes are first cut or padded, and by default they are the last ones. A size of -1 leaves its
   * axis as it is.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray fftn(NDArray x) {
    return new Call(251).put(x).absent().absent().text("backward").run();
  }

  /**
   * Gives the {@code fft} along each of {@code axes}, by default all. With {@code sizes}, those
   * axes are first cut or padded, and by default they are the last ones. A size of -1 leaves its
   * axis as it is.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray fftn(NDArray x, long @Nullable [] sizes) {
    return new Call(251).put(x).nullable(sizes).absent().text("backward").run();
  }

  /**
   * Gives the {@code fft} along each of {@code axes}, by default all. With {@code sizes}, those
   * axes are first cut or padded, and by default they are the last ones. A size of -1 leaves its
   * axis as it is.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray fftn(NDArray x, long @Nullable [] sizes, int @Nullable [] axes) {
    return new Call(251).put(x).nullable(sizes).nullable(axes).text("backward").run();
  }

  /**
   * Gives the {@code fft} along each of {@code axes}, by default all. With {@code sizes}, those
   * axes are first cut or padded, and by default they are the last ones. A size of -1 leaves its
   * axis as it is.
   *
   * <p>A list that is null has its default.
   */
  public static NDArray fftn(
      NDArray x, long @Nullable [] sizes, int @Nullable [] axes, String norm) {
    return new Call(251).put(x).nullable(sizes).nullable(axes).text(norm).run();
  }

  /**
   * Undoes {@code fftn}, whose parameters it has.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray ifftn(NDArray x) {
    return new Call(252).put(x).absent().absent().text("backward").run();
  }

  /**
   * Undoes {@code fftn}, whose parameters it has.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray ifftn(NDArray x, long @Nullable [] sizes) {
    return new Call(252).put(x).nullable(sizes).absent().text("backward").run();
  }

  /**
   * Undoes {@code fftn}, whose parameters it has.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray ifftn(NDArray x, long @Nullable [] sizes, int @Nullable [] axes) {
    return new Call(252).put(x).nullable(sizes).nullable(axes).text("backward").run();
  }

  /**
   * Undoes {@code fftn}, whose parameters it has.
   *
   * <p>A list that is null has its default.
   */
  public static NDArray ifftn(
      NDArray x, long @Nullable [] sizes, int @Nullable [] axes, String norm) {
    return new Call(252).put(x).nullable(sizes).nullable(axes).text(norm).run();
  }

  /**
   * As {@code fftn} for a real array, but halves the last of the {@code axes} as {@code rfft} does.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray rfftn(NDArray x) {
    return new Call(253).put(x).absent().absent().text("backward").run();
  }

  /**
   * As {@code fftn} for a real array, but halves the last of the {@code axes} as {@code rfft} does.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray rfftn(NDArray x, long @Nullable [] sizes) {
    return new Call(253).put(x).nullable(sizes).absent().text("backward").run();
  }

  /**
   * As {@code fftn} for a real array, but halves the last of the {@code axes} as {@code rfft} does.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray rfftn(NDArray x, long @Nullable [] sizes, int @Nullable [] axes) {
    return new Call(253).put(x).nullable(sizes).nullable(axes).text("backward").run();
  }

  /**
   * As {@code fftn} for a real array, but halves the last of the {@code axes} as {@code rfft} does.
   *
   * <p>A list that is null has its default.
   */
  public static NDArray rfftn(
      NDArray x, long @Nullable [] sizes, int @Nullable [] axes, String norm) {
    return new Call(253).put(x).nullable(sizes).nullable(axes).text(norm).run();
  }

  /**
   * Undoes {@code rfftn}. {@code sizes} are those of the real result, and the last is needed if it
   * is odd. If the last is -1, it is as by default in {@code irfft}.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray irfftn(NDArray x) {
    return new Call(254).put(x).absent().absent().text("backward").run();
  }

  /**
   * Undoes {@code rfftn}. {@code sizes} are those of the real result, and the last is needed if it
   * is odd. If the last is -1, it is as by default in {@code irfft}.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray irfftn(NDArray x, long @Nullable [] sizes) {
    return new Call(254).put(x).nullable(sizes).absent().text("backward").run();
  }

  /**
   * Undoes {@code rfftn}. {@code sizes} are those of the real result, and the last is needed if it
   * is odd. If the last is -1, it is as by default in {@code irfft}.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray irfftn(NDArray x, long @Nullable [] sizes, int @Nullable [] axes) {
    return new Call(254).put(x).nullable(sizes).nullable(axes).text("backward").run();
  }

  /**
   * Undoes {@code rfftn}. {@code sizes} are those of the real result, and the last is needed if it
   * is odd. If the last is -1, it is as by default in {@code irfft}.
   *
   * <p>A list that is null has its default.
   */
  public static NDArray irfftn(
      NDArray x, long @Nullable [] sizes, int @Nullable [] axes, String norm) {
    return new Call(254).put(x).nullable(sizes).nullable(axes).text(norm).run();
  }

  /**
   * As {@code fftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray fft2(NDArray x) {
    return new Call(255).put(x).absent().absent().text("backward").run();
  }

  /**
   * As {@code fftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray fft2(NDArray x, long @Nullable [] sizes) {
    return new Call(255).put(x).nullable(sizes).absent().text("backward").run();
  }

  /**
   * As {@code fftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray fft2(NDArray x, long @Nullable [] sizes, int @Nullable [] axes) {
    return new Call(255).put(x).nullable(sizes).nullable(axes).text("backward").run();
  }

  /**
   * As {@code fftn}, by default along the last two axes.
   *
   * <p>A list that is null has its default.
   */
  public static NDArray fft2(
      NDArray x, long @Nullable [] sizes, int @Nullable [] axes, String norm) {
    return new Call(255).put(x).nullable(sizes).nullable(axes).text(norm).run();
  }

  /**
   * As {@code ifftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray ifft2(NDArray x) {
    return new Call(256).put(x).absent().absent().text("backward").run();
  }

  /**
   * As {@code ifftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray ifft2(NDArray x, long @Nullable [] sizes) {
    return new Call(256).put(x).nullable(sizes).absent().text("backward").run();
  }

  /**
   * As {@code ifftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray ifft2(NDArray x, long @Nullable [] sizes, int @Nullable [] axes) {
    return new Call(256).put(x).nullable(sizes).nullable(axes).text("backward").run();
  }

  /**
   * As {@code ifftn}, by default along the last two axes.
   *
   * <p>A list that is null has its default.
   */
  public static NDArray ifft2(
      NDArray x, long @Nullable [] sizes, int @Nullable [] axes, String norm) {
    return new Call(256).put(x).nullable(sizes).nullable(axes).text(norm).run();
  }

  /**
   * As {@code rfftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray rfft2(NDArray x) {
    return new Call(257).put(x).absent().absent().text("backward").run();
  }

  /**
   * As {@code rfftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray rfft2(NDArray x, long @Nullable [] sizes) {
    return new Call(257).put(x).nullable(sizes).absent().text("backward").run();
  }

  /**
   * As {@code rfftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray rfft2(NDArray x, long @Nullable [] sizes, int @Nullable [] axes) {
    return new Call(257).put(x).nullable(sizes).nullable(axes).text("backward").run();
  }

  /**
   * As {@code rfftn}, by default along the last two axes.
   *
   * <p>A list that is null has its default.
   */
  public static NDArray rfft2(
      NDArray x, long @Nullable [] sizes, int @Nullable [] axes, String norm) {
    return new Call(257).put(x).nullable(sizes).nullable(axes).text(norm).run();
  }

  /**
   * As {@code irfftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   */
  public static NDArray irfft2(NDArray x) {
    return new Call(258).put(x).absent().absent().text("backward").run();
  }

  /**
   * As {@code irfftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray irfft2(NDArray x, long @Nullable [] sizes) {
    return new Call(258).put(x).nullable(sizes).absent().text("backward").run();
  }

  /**
   * As {@code irfftn}, by default along the last two axes.
   *
   * <p>Here {@code norm} is "backward".
   *
   * <p>A list that is null has its default.
   */
  public static NDArray irfft2(NDArray x, long @Nullable [] sizes, int @Nullable [] axes) {
    return new Call(258).put(x).nullable(sizes).nullable(axes).text("backward").run();
  }

  /**
   * As {@code irfftn}, by default along the last two axes.
   *
   * <p>A list that is null has its default.
   */
  public static NDArray irfft2(
      NDArray x, long @Nullable [] sizes, int @Nullable [] axes, String norm) {
    return new Call(258).put(x).nullable(sizes).nullable(axes).text(norm).run();
  }

  /**
   * Gives the frequency of each element of an {@code fft} of {@code n} samples that are {@code
   * spacing} apart, as {@code float64} by default. Zero comes first, then the positive ones, and
   * then the negative ones.
   *
   * <p>Here {@code spacing} is 1.0.
   */
  public static NDArray fftfreq(long n) {
    return new Call(259).absent().absent().put(n).put(1.0).run();
  }

  /**
   * Gives the frequency of each element of an {@code fft} of {@code n} samples that are {@code
   * spacing} apart, as {@code float64} by default. Zero comes first, then the positive ones, and
   * then the negative ones.
   */
  public static NDArray fftfreq(long n, double spacing) {
    return new Call(259).absent().absent().put(n).put(spacing).run();
  }

  /**
   * Gives the frequency of each element of an {@code fft} of {@code n} samples that are {@code
   * spacing} apart, as {@code float64} by default. Zero comes first, then the positive ones, and
   * then the negative ones.
   *
   * <p>Here {@code spacing} is 1.0.
   */
  public static NDArray fftfreq(DType dtype, long n) {
    return new Call(259).absent().present().put(dtype).put(n).put(1.0).run();
  }

  /**
   * Gives the frequency of each element of an {@code fft} of {@code n} samples that are {@code
   * spacing} apart, as {@code float64} by default. Zero comes first, then the positive ones, and
   * then the negative ones.
   */
  public static NDArray fftfreq(DType dtype, long n, double spacing) {
    return new Call(259).absent().present().put(dtype).put(n).put(spacing).run();
  }

  /**
   * Gives the frequency of each element of an {@code fft} of {@code n} samples that are {@code
   * spacing} apart, as {@code float64} by default. Zero comes first, then the positive ones, and
   * then the negative ones.
   *
   * <p>Here {@code spacing} is 1.0.
   */
  public static NDArray fftfreq(Device device, long n) {
    return new Call(259).present().put(device).absent().put(n).put(1.0).run();
  }

  /**
   * Gives the frequency of each element of an {@code fft} of {@code n} samples that are {@code
   * spacing} apart, as {@code float64} by default. Zero comes first, then the positive ones, and
   * then the negative ones.
   */
  public static NDArray fftfreq(Device device, long n, double spacing) {
    return new Call(259).present().put(device).absent().put(n).put(spacing).run();
  }

  /**
   * Gives the frequency of each element of an {@code fft} of {@code n} samples that are {@code
   * spacing} apart, as {@code float64} by default. Zero comes first, then the positive ones, and
   * then the negative ones.
   *
   * <p>Here {@code spacing} is 1.0.
   */
  public static NDArray fftfreq(Device device, DType dtype, long n) {
    return new Call(259).present().put(device).present().put(dtype).put(n).put(1.0).run();
  }

  /**
   * Gives the frequency of each element of an {@code fft} of {@code n} samples that are {@code
   * spacing} apart, as {@code float64} by default. Zero comes first, then the positive ones, and
   * then the negative ones.
   */
  public static NDArray fftfreq(Device device, DType dtype, long n, double spacing) {
    return new Call(259).present().put(device).present().put(dtype).put(n).put(spacing).run();
  }

  /**
   * As {@code fftfreq}, for the {@code n / 2 + 1} elements of an {@code rfft}. None is negative.
   *
   * <p>Here {@code spacing} is 1.0.
   */
  public static NDArray rfftfreq(long n) {
    return new Call(260).absent().absent().put(n).put(1.0).run();
  }

  /**
   * As {@code fftfreq}, for the {@code n / 2 + 1} elements of an {@code rfft}. None is negative.
   */
  public static NDArray rfftfreq(long n, double spacing) {
    return new Call(260).absent().absent().put(n).put(spacing).run();
  }

  /**
   * As {@code fftfreq}, for the {@code n / 2 + 1} elements of an {@code rfft}. None is negative.
   *
   * <p>Here {@code spacing} is 1.0.
   */
  public static NDArray rfftfreq(DType dtype, long n) {
    return new Call(260).absent().present().put(dtype).put(n).put(1.0).run();
  }

  /**
   * As {@code fftfreq}, for the {@code n / 2 + 1} elements of an {@code rfft}. None is negative.
   */
  public static NDArray rfftfreq(DType dtype, long n, double spacing) {
    return new Call(260).absent().present().put(dtype).put(n).put(spacing).run();
  }

  /**
   * As {@code fftfreq}, for the {@code n / 2 + 1} elements of an {@code rfft}. None is negative.
   *
   * <p>Here {@code spacing} is 1.0.
   */
  public static NDArray rfftfreq(Device device, long n) {
    return new Call(260).present().put(device).absent().put(n).put(1.0).run();
  }

  /**
   * As {@code fftfreq}, for the {@code n / 2 + 1} elements of an {@code rfft}. None is negative.
   */
  public static NDArray rfftfreq(Device device, long n, double spacing) {
    return new Call(260).present().put(device).absent().put(n).put(spacing).run();
  }

  /**
   * As {@code fftfreq}, for the {@code n / 2 + 1} elements of an {@code rfft}. None is negative.
   *
   * <p>Here {@code spacing} is 1.0.
   */
  public static NDArray rfftfreq(Device device, DType dtype, long n) {
    return new Call(260).present().put(device).present().put(dtype).put(n).put(1.0).run();
  }

  /**
   * As {@code fftfreq}, for the {@code n / 2 + 1} elements of an {@code rfft}. None is negative.
   */
  public static NDArray rfftfreq(Device device, DType dtype, long n, double spacing) {
    return new Call(260).present().put(device).present().put(dtype).put(n).put(spacing).run();
  }

  /** Moves the frequency zero from the start to the middle of {@code axes}, by default all. */
  public static NDArray fftshift(NDArray x) {
    return new Call(261).put(x).absent().run();
  }

  /**
   * Moves the frequency zero from the start to the middle of {@code axes}, by default all.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes.
   */
  public static NDArray fftshift(NDArray x, int... axes) {
    return new Call(261).put(x).axesIfAny(axes).run();
  }

  /** Undoes {@code fftshift}, which differs from it on an axis of odd length. */
  public static NDArray ifftshift(NDArray x) {
    return new Call(262).put(x).absent().run();
  }

  /**
   * Undoes {@code fftshift}, which differs from it on an axis of odd length.
   *
   * <p>Take care: an empty array of {@code axes} is the same call as giving none, so it means all
   * axes.
   */
  public static NDArray ifftshift(NDArray x, int... axes) {
    return new Call(262).put(x).axesIfAny(axes).run();
  }

  /**
   * Makes Hann's window of {@code n} points, as {@code float64} by default. It is symmetric, as
   * NumPy's is. A {@code periodic} one is the first {@code n} points of {@code n + 1}, as PyTorch's
   * is, and suits spectra best.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray hanning(long n) {
    return new Call(263).absent().absent().put(n).put(false).run();
  }

  /**
   * Makes Hann's window of {@code n} points, as {@code float64} by default. It is symmetric, as
   * NumPy's is. A {@code periodic} one is the first {@code n} points of {@code n + 1}, as PyTorch's
   * is, and suits spectra best.
   */
  public static NDArray hanning(long n, boolean periodic) {
    return new Call(263).absent().absent().put(n).put(periodic).run();
  }

  /**
   * Makes Hann's window of {@code n} points, as {@code float64} by default. It is symmetric, as
   * NumPy's is. A {@code periodic} one is the first {@code n} points of {@code n + 1}, as PyTorch's
   * is, and suits spectra best.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray hanning(DType dtype, long n) {
    return new Call(263).absent().present().put(dtype).put(n).put(false).run();
  }

  /**
   * Makes Hann's window of {@code n} points, as {@code float64} by default. It is symmetric, as
   * NumPy's is. A {@code periodic} one is the first {@code n} points of {@code n + 1}, as PyTorch's
   * is, and suits spectra best.
   */
  public static NDArray hanning(DType dtype, long n, boolean periodic) {
    return new Call(263).absent().present().put(dtype).put(n).put(periodic).run();
  }

  /**
   * Makes Hann's window of {@code n} points, as {@code float64} by default. It is symmetric, as
   * NumPy's is. A {@code periodic} one is the first {@code n} points of {@code n + 1}, as PyTorch's
   * is, and suits spectra best.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray hanning(Device device, long n) {
    return new Call(263).present().put(device).absent().put(n).put(false).run();
  }

  /**
   * Makes Hann's window of {@code n} points, as {@code float64} by default. It is symmetric, as
   * NumPy's is. A {@code periodic} one is the first {@code n} points of {@code n + 1}, as PyTorch's
   * is, and suits spectra best.
   */
  public static NDArray hanning(Device device, long n, boolean periodic) {
    return new Call(263).present().put(device).absent().put(n).put(periodic).run();
  }

  /**
   * Makes Hann's window of {@code n} points, as {@code float64} by default. It is symmetric, as
   * NumPy's is. A {@code periodic} one is the first {@code n} points of {@code n + 1}, as PyTorch's
   * is, and suits spectra best.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray hanning(Device device, DType dtype, long n) {
    return new Call(263).present().put(device).present().put(dtype).put(n).put(false).run();
  }

  /**
   * Makes Hann's window of {@code n} points, as {@code float64} by default. It is symmetric, as
   * NumPy's is. A {@code periodic} one is the first {@code n} points of {@code n + 1}, as PyTorch's
   * is, and suits spectra best.
   */
  public static NDArray hanning(Device device, DType dtype, long n, boolean periodic) {
    return new Call(263).present().put(device).present().put(dtype).put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Hamming's window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray hamming(long n) {
    return new Call(264).absent().absent().put(n).put(false).run();
  }

  /** As {@code hanning}, for Hamming's window. */
  public static NDArray hamming(long n, boolean periodic) {
    return new Call(264).absent().absent().put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Hamming's window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray hamming(DType dtype, long n) {
    return new Call(264).absent().present().put(dtype).put(n).put(false).run();
  }

  /** As {@code hanning}, for Hamming's window. */
  public static NDArray hamming(DType dtype, long n, boolean periodic) {
    return new Call(264).absent().present().put(dtype).put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Hamming's window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray hamming(Device device, long n) {
    return new Call(264).present().put(device).absent().put(n).put(false).run();
  }

  /** As {@code hanning}, for Hamming's window. */
  public static NDArray hamming(Device device, long n, boolean periodic) {
    return new Call(264).present().put(device).absent().put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Hamming's window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray hamming(Device device, DType dtype, long n) {
    return new Call(264).present().put(device).present().put(dtype).put(n).put(false).run();
  }

  /** As {@code hanning}, for Hamming's window. */
  public static NDArray hamming(Device device, DType dtype, long n, boolean periodic) {
    return new Call(264).present().put(device).present().put(dtype).put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Blackman's window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray blackman(long n) {
    return new Call(265).absent().absent().put(n).put(false).run();
  }

  /** As {@code hanning}, for Blackman's window. */
  public static NDArray blackman(long n, boolean periodic) {
    return new Call(265).absent().absent().put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Blackman's window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray blackman(DType dtype, long n) {
    return new Call(265).absent().present().put(dtype).put(n).put(false).run();
  }

  /** As {@code hanning}, for Blackman's window. */
  public static NDArray blackman(DType dtype, long n, boolean periodic) {
    return new Call(265).absent().present().put(dtype).put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Blackman's window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray blackman(Device device, long n) {
    return new Call(265).present().put(device).absent().put(n).put(false).run();
  }

  /** As {@code hanning}, for Blackman's window. */
  public static NDArray blackman(Device device, long n, boolean periodic) {
    return new Call(265).present().put(device).absent().put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Blackman's window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray blackman(Device device, DType dtype, long n) {
    return new Call(265).present().put(device).present().put(dtype).put(n).put(false).run();
  }

  /** As {@code hanning}, for Blackman's window. */
  public static NDArray blackman(Device device, DType dtype, long n, boolean periodic) {
    return new Call(265).present().put(device).present().put(dtype).put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for the triangular window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray bartlett(long n) {
    return new Call(266).absent().absent().put(n).put(false).run();
  }

  /** As {@code hanning}, for the triangular window. */
  public static NDArray bartlett(long n, boolean periodic) {
    return new Call(266).absent().absent().put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for the triangular window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray bartlett(DType dtype, long n) {
    return new Call(266).absent().present().put(dtype).put(n).put(false).run();
  }

  /** As {@code hanning}, for the triangular window. */
  public static NDArray bartlett(DType dtype, long n, boolean periodic) {
    return new Call(266).absent().present().put(dtype).put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for the triangular window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray bartlett(Device device, long n) {
    return new Call(266).present().put(device).absent().put(n).put(false).run();
  }

  /** As {@code hanning}, for the triangular window. */
  public static NDArray bartlett(Device device, long n, boolean periodic) {
    return new Call(266).present().put(device).absent().put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for the triangular window.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray bartlett(Device device, DType dtype, long n) {
    return new Call(266).present().put(device).present().put(dtype).put(n).put(false).run();
  }

  /** As {@code hanning}, for the triangular window. */
  public static NDArray bartlett(Device device, DType dtype, long n, boolean periodic) {
    return new Call(266).present().put(device).present().put(dtype).put(n).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Kaiser's window. A greater {@code beta}, up to 700, makes it narrower.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray kaiser(long n, double beta) {
    return new Call(267).absent().absent().put(n).put(beta).put(false).run();
  }

  /**
   * As {@code hanning}, for Kaiser's window. A greater {@code beta}, up to 700, makes it narrower.
   */
  public static NDArray kaiser(long n, double beta, boolean periodic) {
    return new Call(267).absent().absent().put(n).put(beta).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Kaiser's window. A greater {@code beta}, up to 700, makes it narrower.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray kaiser(DType dtype, long n, double beta) {
    return new Call(267).absent().present().put(dtype).put(n).put(beta).put(false).run();
  }

  /**
   * As {@code hanning}, for Kaiser's window. A greater {@code beta}, up to 700, makes it narrower.
   */
  public static NDArray kaiser(DType dtype, long n, double beta, boolean periodic) {
    return new Call(267).absent().present().put(dtype).put(n).put(beta).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Kaiser's window. A greater {@code beta}, up to 700, makes it narrower.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray kaiser(Device device, long n, double beta) {
    return new Call(267).present().put(device).absent().put(n).put(beta).put(false).run();
  }

  /**
   * As {@code hanning}, for Kaiser's window. A greater {@code beta}, up to 700, makes it narrower.
   */
  public static NDArray kaiser(Device device, long n, double beta, boolean periodic) {
    return new Call(267).present().put(device).absent().put(n).put(beta).put(periodic).run();
  }

  /**
   * As {@code hanning}, for Kaiser's window. A greater {@code beta}, up to 700, makes it narrower.
   *
   * <p>Here {@code periodic} is false.
   */
  public static NDArray kaiser(Device device, DType dtype, long n, double beta) {
    return new Call(267)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(n)
        .put(beta)
        .put(false)
        .run();
  }

  /**
   * As {@code hanning}, for Kaiser's window. A greater {@code beta}, up to 700, makes it narrower.
   */
  public static NDArray kaiser(Device device, DType dtype, long n, double beta, boolean periodic) {
    return new Call(267)
        .present()
        .put(device)
        .present()
        .put(dtype)
        .put(n)
        .put(beta)
        .put(periodic)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Here {@code center} is true and {@code padMode} is "reflect" and {@code normalized} is
   * false.
   */
  public static NDArray stft(NDArray x, long n) {
    return new Call(268).put(x).put(n).absent().absent().put(true).text("reflect").put(false).run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Here {@code center} is true and {@code padMode} is "reflect" and {@code normalized} is
   * false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray stft(NDArray x, long n, @Nullable NDArray window) {
    return new Call(268)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(true)
        .text("reflect")
        .put(false)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Here {@code padMode} is "reflect" and {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray stft(NDArray x, long n, @Nullable NDArray window, boolean center) {
    return new Call(268)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(center)
        .text("reflect")
        .put(false)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Here {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray stft(
      NDArray x, long n, @Nullable NDArray window, boolean center, String padMode) {
    return new Call(268)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(center)
        .text(padMode)
        .put(false)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray stft(
      NDArray x,
      long n,
      @Nullable NDArray window,
      boolean center,
      String padMode,
      boolean normalized) {
    return new Call(268)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(center)
        .text(padMode)
        .put(normalized)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Here {@code center} is true and {@code padMode} is "reflect" and {@code normalized} is
   * false.
   */
  public static NDArray stft(NDArray x, long n, long hop) {
    return new Call(268)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .absent()
        .put(true)
        .text("reflect")
        .put(false)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Here {@code center} is true and {@code padMode} is "reflect" and {@code normalized} is
   * false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray stft(NDArray x, long n, long hop, @Nullable NDArray window) {
    return new Call(268)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(true)
        .text("reflect")
        .put(false)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Here {@code padMode} is "reflect" and {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray stft(
      NDArray x, long n, long hop, @Nullable NDArray window, boolean center) {
    return new Call(268)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(center)
        .text("reflect")
        .put(false)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Here {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray stft(
      NDArray x, long n, long hop, @Nullable NDArray window, boolean center, String padMode) {
    return new Call(268)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(center)
        .text(padMode)
        .put(false)
        .run();
  }

  /**
   * Gives the spectrum of each frame of {@code n} samples along the last axis, as PyTorch's {@code
   * stft} does. The result is shaped {@code (..., frequencies, frames)}. A real signal has the
   * frequencies of {@code rfft}.
   *
   * <p>Frames start {@code hop} samples apart, by default {@code n / 4}. Each is multiplied by any
   * {@code window}, which is centred in it if it is shorter. With {@code center}, the signal is
   * first extended by {@code n / 2} at both ends, in a {@code padMode} of {@code pad}. {@code
   * normalized} divides by the square root of {@code n}. The window is converted to the signal's
   * dtype.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray stft(
      NDArray x,
      long n,
      long hop,
      @Nullable NDArray window,
      boolean center,
      String padMode,
      boolean normalized) {
    return new Call(268)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(center)
        .text(padMode)
        .put(normalized)
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code center} is true and {@code normalized} is false.
   */
  public static NDArray istft(NDArray x, long n) {
    return new Call(269).put(x).put(n).absent().absent().put(true).put(false).absent().run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code center} is true and {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(NDArray x, long n, @Nullable NDArray window) {
    return new Call(269)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(true)
        .put(false)
        .absent()
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code center} is true and {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(NDArray x, long n, @Nullable NDArray window, long length) {
    return new Call(269)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(true)
        .put(false)
        .present()
        .put(length)
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(NDArray x, long n, @Nullable NDArray window, boolean center) {
    return new Call(269)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(center)
        .put(false)
        .absent()
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(
      NDArray x, long n, @Nullable NDArray window, boolean center, long length) {
    return new Call(269)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(center)
        .put(false)
        .present()
        .put(length)
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(
      NDArray x, long n, @Nullable NDArray window, boolean center, boolean normalized) {
    return new Call(269)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(center)
        .put(normalized)
        .absent()
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(
      NDArray x,
      long n,
      @Nullable NDArray window,
      boolean center,
      boolean normalized,
      long length) {
    return new Call(269)
        .put(x)
        .put(n)
        .absent()
        .nullable(window)
        .put(center)
        .put(normalized)
        .present()
        .put(length)
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code center} is true and {@code normalized} is false.
   */
  public static NDArray istft(NDArray x, long n, long hop) {
    return new Call(269)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .absent()
        .put(true)
        .put(false)
        .absent()
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code center} is true and {@code normalized} is false.
   */
  public static NDArray istft(NDArray x, long n, long hop, long length) {
    return new Call(269)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .absent()
        .put(true)
        .put(false)
        .present()
        .put(length)
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code center} is true and {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(NDArray x, long n, long hop, @Nullable NDArray window) {
    return new Call(269)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(true)
        .put(false)
        .absent()
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code center} is true and {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(NDArray x, long n, long hop, @Nullable NDArray window, long length) {
    return new Call(269)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(true)
        .put(false)
        .present()
        .put(length)
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(
      NDArray x, long n, long hop, @Nullable NDArray window, boolean center) {
    return new Call(269)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(center)
        .put(false)
        .absent()
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Here {@code normalized} is false.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(
      NDArray x, long n, long hop, @Nullable NDArray window, boolean center, long length) {
    return new Call(269)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(center)
        .put(false)
        .present()
        .put(length)
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(
      NDArray x, long n, long hop, @Nullable NDArray window, boolean center, boolean normalized) {
    return new Call(269)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(center)
        .put(normalized)
        .absent()
        .run();
  }

  /**
   * Undoes the {@code stft} of a real signal, given the same {@code n}, {@code hop}, {@code
   * window}, {@code center} and {@code normalized}. With a {@code length}, the signal is cut or
   * padded to that.
   *
   * <p>Take care: a null {@code window} is left out, and is no error. {@code Map.get} gives null
   * for a misspelt name, so pass such a result through {@code Objects.requireNonNull}.
   */
  public static NDArray istft(
      NDArray x,
      long n,
      long hop,
      @Nullable NDArray window,
      boolean center,
      boolean normalized,
      long length) {
    return new Call(269)
        .put(x)
        .put(n)
        .present()
        .put(hop)
        .nullable(window)
        .put(center)
        .put(normalized)
        .present()
        .put(length)
        .run();
  }
}
