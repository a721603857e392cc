package dev.refinery.consumers.kafka;

import static dev.refinery.schemas.decode.avro.WireFormat.HEADER_BYTES;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import dev.refinery.consumers.destination.KeyedRows;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.decode.avro.WireFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** A table's rows as the keys and values of records, in Confluent's wire format. */
final class AvroRows extends KeyedRows<Bytes, byte[]> {

  private final AvroForm keys;
  private final AvroForm values;
  private final Ids ids;
  private final Function<RowData, List<@Nullable Object>> converter;
  private final ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private final Encoder encoder = EncoderFactory.get().directBinaryEncoder(buffer, null);

  /** What the registry calls the two schemas. */
  record Ids(int key, int value) {}

  /** {@code identify} is given the key's schema and the value's. */
  AvroRows(TableSnapshot snapshot, List<String> key, BiFunction<Schema, Schema, Ids> identify) {
    super(snapshot, key);
    List<RowType.RowField> keyFields =
        keyParts.stream()
            .map(part -> new RowType.RowField(String.join(".", part.names()), part.type()))
            .toList();
    keys = AvroForm.record(snapshot.name().toString(), "Key", keyFields);
    values = AvroForm.record(snapshot.name().toString(), "Value", snapshot.columns().getFields());
    converter = RowValues.converter(snapshot.columns());
    ids = identify.apply(keys.schema(), values.schema());
  }

  Ids ids() {
    return ids;
  }

  @Override
  protected Bytes key(List<@Nullable Object> parts) {
    return Bytes.wrap(framed(ids.key(), keys, parts));
  }

  @Override
  protected byte[] value(RowData row) {
    return framed(ids.value(), values, converter.apply(row));
  }

  @Override
  protected long digest(byte[] value) {
    return Hashing.murmur3_128().hashBytes(value).asLong();
  }

  /** A key for a message. */
  String describe(Bytes key) {
    byte[] bytes = key.get();
    if (WireFormat.schemaId(bytes) != ids.key()) {
      return "a key of an earlier schema";
    }
    Decoder decoder =
        DecoderFactory.get().binaryDecoder(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES, null);
    try {
      return new GenericDatumReader<>(keys.schema()).read(null, decoder).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private byte[] framed(int id, AvroForm form, List<@Nullable Object> fields) {
    buffer.reset();
    buffer.write(0);
    buffer.writeBytes(Ints.toByteArray(id));
    try {
      form.writer().write(fields, encoder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return buffer.toByteArray();
  }
}
