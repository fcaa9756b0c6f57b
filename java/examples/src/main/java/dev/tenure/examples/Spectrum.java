package dev.tenure.examples;

import static java.util.Objects.requireNonNull;

import dev.tenure.DType;
import dev.tenure.FFT;
import dev.tenure.FormatException;
import dev.tenure.Generator;
import dev.tenure.Images;
import dev.tenure.ND;
import dev.tenure.NDArray;
import dev.tenure.ResourceScope;
import dev.tenure.TenureException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import javax.imageio.ImageIO;

/**
 * Reads one column of a CSV file, describes it, finds its strongest cycle, and draws its
 * spectrogram. With no arguments, it first writes a file of hourly readings to work on.
 */
public final class Spectrum {
  private static final int FEWEST_ROWS = 16;

  private Spectrum() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 0 && arguments.length != 2) {
      System.err.println("Give a CSV file and the name of a column, or nothing for a sample.");
      System.exit(2);
    }
    Path folder = Files.createTempDirectory("spectrum");
    Path table = arguments.length == 0 ? writeSample(folder) : Path.of(arguments[0]);
    try {
      String column = arguments.length == 0 ? "load" : arguments[1];
      run(table, column, folder.resolve("spectrogram.png"), System.out);
    } catch (FormatException | TenureException | IllegalArgumentException problem) {
      System.err.println(problem.getMessage());
      System.exit(1);
    }
  }

  /** Writes a year of hourly readings, with a trend, a daily cycle, noise and some gaps. */
  static Path writeSample(Path folder) throws IOException {
    Path file = folder.resolve("readings.csv");
    try (var scope = ResourceScope.open();
        OutputStream out = Files.newOutputStream(file)) {
      NDArray hours = ND.arange(DType.FLOAT64, 365 * 24);
      NDArray load = hours.mul(2 * Math.PI / 24).sin().mul(10).add(hours.mul(0.002)).add(50);
      load = load.add(Generator.of(1).normal(hours.shape())).round(2).set("5::97", Double.NaN);
      out.write("hour,load\n".getBytes(StandardCharsets.UTF_8));
      ND.saveText(out, ND.columnStack(List.of(hours, load)));
    }
    return file;
  }

  static void run(Path table, String column, Path picture, PrintStream out) throws IOException {
    try (var scope = ResourceScope.open()) {
      NDArray values =
          requireNonNull(ND.loadColumns(table, List.of(column)).get(column)).astype(DType.FLOAT64);
      NDArray known = values.isfinite();
      long count = known.sum().toLong();
      if (count < FEWEST_ROWS) {
        throw new IllegalArgumentException(column + " has too few numbers for a spectrum");
      }
      out.printf(
          Locale.ROOT,
          "%d rows, %d missing; mean %.2f, deviation %.2f, median %.2f%n",
          values.size(),
          values.size() - count,
          values.nanmean().toDouble(),
          values.nanstd().toDouble(),
          values.nanmedian().toDouble());

      // A transform needs every sample, and a trend would swamp its low frequencies.
      NDArray rows = ND.arange(DType.FLOAT64, values.size());
      NDArray filled = ND.interp(rows, rows.get(known), values.get(known));
      NDArray line = ND.polyfit(rows, filled, 1);
      NDArray signal = filled.sub(ND.polyval(line, rows));

      NDArray amplitudes = FFT.rfft(signal, -1, "forward").abs().mul(2).get("1:");
      double frequency = FFT.rfftfreq(signal.size()).get("1:").take(amplitudes.argmax()).toDouble();
      out.printf(
          Locale.ROOT,
          "trend %.4f a row; the strongest cycle takes %.1f rows, with amplitude %.1f%n",
          line.getDouble(0),
          1 / frequency,
          amplitudes.max().toDouble());

      ImageIO.write(Images.toImage(spectrogram(signal)), "png", picture.toFile());
      out.println("The spectrogram is in " + picture);
    }
  }

  /** Time runs to the right and frequency upwards. White is the loudest, and black 60 dB less. */
  private static NDArray spectrogram(NDArray signal) {
    long frame = Math.min(256, signal.size() / 2);
    NDArray magnitudes = FFT.stft(signal, frame, frame / 4, FFT.hanning(frame, true)).abs();
    NDArray brightness = magnitudes.div(magnitudes.max()).clipMin(1e-3).log10().div(3).add(1);
    NDArray image = brightness.flip(0).get("None, None");
    return image.interpolate(new int[] {256, 768}, "bilinear", false, true).get("0, 0");
  }
}
