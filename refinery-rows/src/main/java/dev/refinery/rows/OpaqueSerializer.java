package dev.refinery.rows;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Adapts an {@link OpaqueType} to Flink's serializer contract. */
final class OpaqueSerializer<T> extends TypeSerializer<T> {
  private static final long serialVersionUID = 1L;

  private final OpaqueType<T> type;

  OpaqueSerializer(OpaqueType<T> type) {
    this.type = type;
  }

  @Override
  public void serialize(T value, DataOutputView out) throws IOException {
    type.write(value, out);
  }

  @Override
  public T deserialize(DataInputView in) throws IOException {
    return type.read(in);
  }

  @Override
  public T deserialize(T reuse, DataInputView in) throws IOException {
    return type.read(in);
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    type.write(type.read(in), out);
  }

  @Override
  public T copy(T value) {
    return value;
  }

  @Override
  public T copy(T value, T reuse) {
    return value;
  }

  @Override
  public boolean isImmutableType() {
    return true;
  }

  @Override
  public TypeSerializer<T> duplicate() {
    return this;
  }

  @Override
  public @Nullable T createInstance() {
    return null;
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public TypeSerializerSnapshot<T> snapshotConfiguration() {
    return new Stored<>(type);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof OpaqueSerializer<?> serializer && serializer.type.equals(type);
  }

  @Override
  public int hashCode() {
    return type.hashCode();
  }

  /** The serializer as a checkpoint holds it. Flink creates this by reflection. */
  public static final class Stored<T> implements TypeSerializerSnapshot<T> {
    private @Nullable OpaqueType<T> type;

    public Stored() {}

    Stored(OpaqueType<T> type) {
      this.type = type;
    }

    @Override
    public int getCurrentVersion() {
      return 1;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
      new JavaSerialized<>(Serializable.class).write(requireNonNull(type), out);
    }

    @Override
    @SuppressWarnings("unchecked")
    public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
      type = (OpaqueType<T>) new JavaSerialized<>(Serializable.class).read(in);
    }

    @Override
    public TypeSerializer<T> restoreSerializer() {
      return new OpaqueSerializer<>(requireNonNull(type));
    }

    @Override
    public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(
        TypeSerializerSnapshot<T> old) {
      return TypeSerializerSchemaCompatibility.compatibleAsIs();
    }
  }
}
