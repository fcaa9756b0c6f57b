package dev.tenure.interop.spark;

import dev.tenure.ArgumentException;
import dev.tenure.DTypeException;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** A column whose cells are numbers, or flat arrays of them. */
record Column(String name, int ordinal, ElementType type, boolean isArray, boolean containsNull)
    implements Serializable {

  static Column find(StructType schema, String name) {
    List<String> names = List.of(schema.fieldNames());
    int ordinal = names.indexOf(name);
    if (ordinal < 0 || ordinal != names.lastIndexOf(name)) {
      throw new ArgumentException(
          "there must be one column '" + name + "', but the columns are " + names);
    }
    DataType cell = schema.fields()[ordinal].dataType();
    ElementType type = ElementType.of(cell instanceof ArrayType array ? array.elementType() : cell);
    if (type == null) {
      throw new DTypeException(
          "column '%s' holds %s. Cast it to numbers or booleans, or to a flat array of them."
              .formatted(name, cell.simpleString()));
    }
    boolean containsNull = cell instanceof ArrayType array && array.containsNull();
    return new Column(name, ordinal, type, cell instanceof ArrayType, containsNull);
  }

  DataType sparkType() {
    return isArray ? DataTypes.createArrayType(type.sparkType(), containsNull) : type.sparkType();
  }
}
