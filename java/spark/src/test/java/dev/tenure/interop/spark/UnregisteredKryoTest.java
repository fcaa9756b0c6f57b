package dev.tenure.interop.spark;

import static dev.tenure.Checks.assertFails;
import static dev.tenure.Checks.assertMentions;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tenure.ClosedResourceException;
import dev.tenure.ND;
import dev.tenure.NDArray;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** This stands apart from the tests whose classes go to executors, which have no JUnit. */
class UnregisteredKryoTest {
  @Test
  void withoutTheRegistratorTheErrorNamesIt() {
    Kryo kryo = new Kryo();
    kryo.setInstantiatorStrategy(new StdInstantiatorStrategy());
    Output out = new Output(64, -1);
    try (NDArray x = ND.ones(3)) {
      kryo.writeObject(out, x);
      NDArray copy = kryo.readObject(new Input(out.toBytes()), NDArray.class);
      List<Executable> uses =
          List.of(copy::sum, copy::shape, copy::toFloatArray, copy::detach, () -> x.add(copy));
      uses.forEach(
          use -> assertFails(ClosedResourceException.class, use, "Kryo", "TenureRegistrator"));
      assertMentions(copy.toString(), "Kryo");
      copy.close();
    }
  }
}
