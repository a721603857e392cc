package dev.refinery.rows;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** A Flink type for immutable values, given only how to write and read one. */
public abstract class OpaqueType<T> extends TypeInformation<T> implements Codec<T> {
  private static final long serialVersionUID = 1L;

  private final Class<T> type;

  protected OpaqueType(Class<T> type) {
    this.type = type;
  }

  @Override
  public final TypeSerializer<T> createSerializer(SerializerConfig config) {
    return serializer();
  }

  public final TypeSerializer<T> serializer() {
    return new OpaqueSerializer<>(this);
  }

  @Override
  public final Class<T> getTypeClass() {
    return type;
  }

  @Override
  public final boolean isBasicType() {
    return false;
  }

  @Override
  public final boolean isTupleType() {
    return false;
  }

  @Override
  public final boolean isKeyType() {
    return false;
  }

  @Override
  public final int getArity() {
    return 1;
  }

  @Override
  public final int getTotalFields() {
    return 1;
  }

  @Override
  public final boolean canEqual(Object other) {
    return other instanceof OpaqueType;
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof OpaqueType<?> opaque && opaque.type.equals(type);
  }

  @Override
  public final int hashCode() {
    return type.hashCode();
  }

  @Override
  public final String toString() {
    return type.getSimpleName();
  }
}
