package dev.refinery.rows;

import java.io.IOException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * A Flink type for immutable values, given only how to write and read one. Its bytes need no
 * versioning: a checkpoint is restored only by a job with the same fingerprint.
 */
public abstract class OpaqueType<T> extends TypeInformation<T> {
  private static final long serialVersionUID = 1L;

  private final Class<T> type;

  protected OpaqueType(Class<T> type) {
    this.type = type;
  }

  public abstract void write(T value, DataOutputView out) throws IOException;

  public abstract T read(DataInputView in) throws IOException;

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
