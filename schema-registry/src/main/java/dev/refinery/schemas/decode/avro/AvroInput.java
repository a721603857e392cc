package dev.refinery.schemas.decode.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.refinery.schemas.record.Fault;
import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;

/** Avro's binary encoding, where no length or index is believed before it is checked. */
final class AvroInput {
  private final BinaryDecoder in;

  /** The decoder must be over an array of bytes, so that it knows how many are left. */
  AvroInput(BinaryDecoder in) {
    this.in = in;
  }

  static Fault corrupt(String cause) {
    return new Fault(Fault.Rule.MALFORMED, "not valid Avro under its writer's schema: " + cause);
  }

  int remaining() throws IOException {
    return in.inputStream().available();
  }

  boolean readBoolean() throws IOException, Fault {
    byte value = readFixed(1)[0];
    if (value != 0 && value != 1) {
      throw corrupt("a boolean is " + value);
    }
    return value == 1;
  }

  int readInt() throws IOException, Fault {
    long value = in.readLong();
    if (value != (int) value) {
      throw corrupt("an int is " + value);
    }
    return (int) value;
  }

  long readLong() throws IOException {
    return in.readLong();
  }

  float readFloat() throws IOException {
    return in.readFloat();
  }

  double readDouble() throws IOException {
    return in.readDouble();
  }

  byte[] readBytes() throws IOException, Fault {
    return readFixed(in.readLong());
  }

  byte[] readFixed(long length) throws IOException, Fault {
    if (length < 0 || length > remaining()) {
      throw corrupt("a value of " + length + " bytes starts where " + remaining() + " are left");
    }
    byte[] bytes = new byte[(int) length];
    in.readFixed(bytes);
    return bytes;
  }

  String readString() throws IOException, Fault {
    byte[] bytes = readBytes();
    if (!Utf8.isWellFormed(bytes)) {
      throw corrupt("a string is not UTF-8");
    }
    return new String(bytes, UTF_8);
  }

  /** The position of a union's branch or an enum's symbol. */
  int readChoice(int choices) throws IOException, Fault {
    long index = in.readLong();
    if (index < 0 || index >= choices) {
      throw corrupt("a union or an enum with " + choices + " choices has the index " + index);
    }
    return (int) index;
  }

  /** The number of items in the next block of an array or a map; 0 at its end. */
  long readBlockCount() throws IOException, Fault {
    long count = in.readLong();
    if (count == Long.MIN_VALUE) {
      throw corrupt("an array or a map has " + count + " items");
    }
    if (count < 0) {
      // The block's size in bytes, which only serves to skip it.
      in.readLong();
    }
    return Math.abs(count);
  }
}
