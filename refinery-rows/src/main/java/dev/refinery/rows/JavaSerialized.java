package dev.refinery.rows;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.util.InstantiationUtil;

/**
 * The Flink type of rare control messages, such as lists of files, which use Java serialization.
 */
public final class JavaSerialized<T extends Serializable> extends OpaqueType<T> {
  private static final long serialVersionUID = 1L;

  public JavaSerialized(Class<T> type) {
    super(type);
  }

  @Override
  public void write(T value, DataOutputView out) throws IOException {
    byte[] bytes = InstantiationUtil.serializeObject(value);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  @Override
  public T read(DataInputView in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    try {
      return InstantiationUtil.deserializeObject(bytes, getClass().getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }
}
