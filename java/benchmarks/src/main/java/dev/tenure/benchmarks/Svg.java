package dev.tenure.benchmarks;

import java.util.Locale;

/** A picture in SVG, on a white ground, as it is being drawn. */
final class Svg {
  private final StringBuilder elements = new StringBuilder();

  Svg() {
    element("rect width='100%%' height='100%%' fill='white'");
  }

  // The annotation would be this module's only use of its library.
  @SuppressWarnings("AnnotateFormatMethod")
  void element(String format, Object... values) {
    elements.append('<').append(String.format(Locale.ROOT, format, values)).append("/>\n");
  }

  void text(int x, int y, String anchor, String words) {
    elements.append(
        "<text x='" + x + "' y='" + y + "' text-anchor='" + anchor + "'>" + words + "</text>\n");
  }

  /** The mark of a power of two, from a half on, on an axis of ratios. */
  static String times(double ratio) {
    return (ratio < 1 ? "½" : Long.toString((long) ratio)) + "×";
  }

  String finish(int width, int height) {
    return "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>\n%s</svg>\n"
        .formatted(width, height, elements);
  }
}
