package dev.tenure.interop.spark;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import dev.tenure.NDArray;
import dev.tenure.graph.Symbol;
import java.util.List;
import org.apache.spark.serializer.KryoRegistrator;

/**
 * Has Kryo write arrays and symbols by value, and check them as it reads. Name this class in {@code
 * spark.kryo.registrator}.
 */
public final class TenureRegistrator implements KryoRegistrator {
  /** For Spark, which makes one by name. */
  public TenureRegistrator() {}

  @Override
  public void registerClasses(Kryo kryo) {
    for (Class<?> type : List.of(NDArray.class, Symbol.class, SharedSymbol.class, Sums.class)) {
      kryo.register(type, new JavaSerializer());
    }
    // Clojure's symbols are of a subclass.
    kryo.addDefaultSerializer(Symbol.class, JavaSerializer.class);
  }
}
