package dev.tenure;

import static dev.tenure.Checks.assertArray;
import static dev.tenure.Checks.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(NoLeaks.class)
class ImagesTest {
  @Test
  void everyKindOfArraySurvivesAPngFile() throws IOException {
    NDArray bytes = ND.arange(24).mul(11).astype(DType.UINT8);
    for (NDArray array :
        List.of(
            bytes.reshape(4, 6).transpose(),
            bytes.reshape(2, 4, 3),
            bytes.reshape(2, 3, 4),
            bytes.reshape(4, 6).astype(DType.UINT16).mul(257))) {
      var file = new ByteArrayOutputStream();
      ImageIO.write(Images.toImage(array), "png", file);
      NDArray back = Images.toArray(ImageIO.read(new ByteArrayInputStream(file.toByteArray())));
      assertArray(back, array.dtype(), array.shape(), array.toDoubleArray());
    }
  }

  @Test
  void channelsAreRedGreenBlueAndAlphaInEveryTypeOfImage() {
    for (int type = BufferedImage.TYPE_INT_RGB; type <= BufferedImage.TYPE_4BYTE_ABGR_PRE; type++) {
      var image = new BufferedImage(3, 2, type);
      image.setRGB(2, 1, 0xFF102030);
      List<?> pixel = Images.toArray(image.getSubimage(1, 1, 2, 1)).get("0, 1").toList();
      assertEquals(
          List.of(16L, 32L, 48L, 255L).subList(0, image.getColorModel().getNumComponents()), pixel);
    }
    NDArray floats = ND.array(new double[] {2, 0.5, Double.NaN}, 1, 1, 3);
    assertEquals(0xFFFF8000, Images.toImage(floats).getRGB(0, 0));
  }

  @Test
  void floatSamplesAndGreyWithAlphaKeepTheirValues() {
    var grey = ColorSpace.getInstance(ColorSpace.CS_GRAY);
    var model =
        new ComponentColorModel(grey, false, false, Transparency.OPAQUE, DataBuffer.TYPE_FLOAT);
    var image = new BufferedImage(model, model.createCompatibleWritableRaster(2, 1), false, null);
    image.getRaster().setSample(1, 0, 0, 1000.5f);
    assertArray(Images.toArray(image), DType.FLOAT32, Shape.of(1, 2), 0, 1000.5);
    assertEquals(
        0x20101010,
        Images.toImage(ND.array(new int[] {16, 32}, 1, 1, 2).astype(DType.UINT8)).getRGB(0, 0));
  }

  @Test
  void whatIsNoImageIsRefused() {
    assertFails(ShapeException.class, () -> Images.toImage(ND.zeros(3, 8, 8)), "moveaxis");
    assertFails(ShapeException.class, () -> Images.toImage(ND.zeros(0, 8)));
    assertFails(DTypeException.class, () -> Images.toImage(ND.zeros(DType.INT64, 8, 8)), "UINT8");
  }

  @Test
  void theRestOfTheModuleNeedsNoDesktop(@TempDir Path folder) throws Exception {
    String source =
        "class Main { public static void main(String[] a) {"
            + " System.out.print(dev.tenure.ND.arange(2) + \" \""
            + " + ModuleLayer.boot().findModule(\"java.desktop\")); } }";
    Path file = Files.writeString(folder.resolve("Main.java"), source);
    String modules = "dev.tenure,jdk.compiler,jdk.zipfs";
    List<String> arguments =
        List.of(
            "-p",
            Fork.tenureJar(),
            "--add-modules",
            modules,
            "--limit-modules",
            modules,
            file.toString());
    assertEquals(
        "array([0, 1]) Optional.empty",
        Fork.java(Map.of(), arguments).lines().reduce("", (a, b) -> b));
  }
}
