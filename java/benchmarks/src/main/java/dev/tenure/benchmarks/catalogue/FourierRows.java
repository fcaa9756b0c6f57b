package dev.tenure.benchmarks.catalogue;

import static dev.tenure.benchmarks.catalogue.Rows.COMPLEX;
import static dev.tenure.benchmarks.catalogue.Rows.DOUBLE;
import static dev.tenure.benchmarks.catalogue.Rows.FLOATS;
import static dev.tenure.benchmarks.catalogue.Rows.SINGLE;

import dev.tenure.DType;
import dev.tenure.FFT;
import dev.tenure.benchmarks.twins.Input;
import java.util.List;

/** Fourier transforms, windows and spectrograms. */
final class FourierRows {
  private FourierRows() {}

  static void addTo(Rows rows) {
    lines(rows);
    cubes(rows);
    spectra(rows);
  }

  private static void lines(Rows rows) {
    rows.on(COMPLEX, at -> at.values(at.pick(64, 1 << 14, 1 << 21)))
        .add("fft/power", a -> FFT.fft(a), "xp.fft.fft(a)")
        .add("ifft/power", a -> FFT.ifft(a), "xp.fft.ifft(a)");
    rows.on(COMPLEX, at -> at.values(at.pick(61, 10_007, 1_000_003)))
        .add("fft/prime", a -> FFT.fft(a), "xp.fft.fft(a)");
    rows.on(COMPLEX, at -> at.values(at.pick(60, 44_100, 1_000_000)))
        .add("fft/composite", a -> FFT.fft(a), "xp.fft.fft(a)");
    rows.on(COMPLEX, at -> at.values(at.pick(4, 64, 2048), at.pick(16, 256, 1024)))
        .add("fft/rows", a -> FFT.fft(a), "xp.fft.fft(a)")
        .add("fft2", a -> FFT.fft2(a), "xp.fft.fft2(a)")
        .add("ifft2", a -> FFT.ifft2(a), "xp.fft.ifft2(a)");
    rows.on(FLOATS, at -> at.values(at.pick(64, 1 << 14, 1 << 21)))
        .add("rfft/power", a -> FFT.rfft(a), "xp.fft.rfft(a)");
    rows.on(FLOATS, at -> at.values(at.pick(61, 10_007, 1_000_003)))
        .add("rfft/prime", a -> FFT.rfft(a), "xp.fft.rfft(a)");
    rows.on(FLOATS, at -> at.values(at.pick(4, 64, 2048), at.pick(16, 256, 1024)))
        .add("rfft/rows", a -> FFT.rfft(a), "xp.fft.rfft(a)")
        .add("ihfft", a -> FFT.ihfft(a), "xp.fft.ihfft(a)", "xp.fft.ihfft(a).resolve_conj()");
    rows.on(FLOATS, at -> at.values(at.pick(6, 120, 1080), at.pick(8, 160, 1920)))
        .add("rfft2", a -> FFT.rfft2(a), "xp.fft.rfft2(a)");
    rows.on(COMPLEX, at -> at.values(at.pick(4, 64, 2048), at.pick(9, 129, 513)))
        .add("irfft", a -> FFT.irfft(a), "xp.fft.irfft(a)")
        .add("hfft", a -> FFT.hfft(a), "xp.fft.hfft(a)")
        .add("irfft2", a -> FFT.irfft2(a), "xp.fft.irfft2(a)");
  }

  private static void cubes(Rows rows) {
    rows.on(
            List.of(DType.COMPLEX64),
            at -> at.values(at.pick(4, 32, 128), at.pick(4, 32, 128), at.pick(5, 33, 129)))
        .add("fftn", a -> FFT.fftn(a), "xp.fft.fftn(a)")
        .add("ifftn", a -> FFT.ifftn(a), "xp.fft.ifftn(a)")
        .add("irfftn", a -> FFT.irfftn(a), "xp.fft.irfftn(a)");
    rows.on(SINGLE, at -> at.values(at.pick(4, 32, 128), at.pick(4, 32, 128), at.pick(4, 32, 128)))
        .add("rfftn", a -> FFT.rfftn(a), "xp.fft.rfftn(a)");
  }

  private static void spectra(Rows rows) {
    rows.on(DOUBLE, Case::matrix)
        .add("fftshift", a -> FFT.fftshift(a), "xp.fft.fftshift(a)")
        .add("ifftshift", a -> FFT.ifftshift(a), "xp.fft.ifftshift(a)");
    rows.on(DOUBLE, Case::keys)
        .add("fftfreq", a -> FFT.fftfreq(a.size(), 0.1), "xp.fft.fftfreq(len(a), 0.1)")
        .add("rfftfreq", a -> FFT.rfftfreq(a.size(), 0.1), "xp.fft.rfftfreq(len(a), 0.1)")
        .add(
            "hanning",
            a -> FFT.hanning(a.size()),
            "xp.hanning(len(a))",
            "xp.hann_window(len(a), False)")
        .add(
            "hamming",
            a -> FFT.hamming(a.size()),
            "xp.hamming(len(a))",
            "xp.hamming_window(len(a), False)")
        .add(
            "blackman",
            a -> FFT.blackman(a.size()),
            "xp.blackman(len(a))",
            "xp.blackman_window(len(a), False)")
        .add(
            "bartlett",
            a -> FFT.bartlett(a.size()),
            "xp.bartlett(len(a))",
            "xp.bartlett_window(len(a), False)")
        .add(
            "kaiser",
            a -> FFT.kaiser(a.size(), 8),
            "xp.kaiser(len(a), 8)",
            "xp.kaiser_window(len(a), False, 8)");
    rows.on(
            SINGLE,
            at -> at.values(at.pick(600, 16_000, 960_000)),
            at -> at.values(400).between(0.1, 1))
        .add(
            "stft",
            (a, b) -> FFT.stft(a, 400, 160, b),
            "",
            "xp.stft(a, 400, 160, window=b, return_complex=True)");
    rows.on(
            List.of(DType.COMPLEX64),
            at -> at.values(201, at.pick(4, 101, 6001)),
            at -> Input.of(400).between(0.1, 1).as(DType.FLOAT32))
        .add("istft", (a, b) -> FFT.istft(a, 400, 160, b), "", "xp.istft(a, 400, 160, window=b)");
  }
}
