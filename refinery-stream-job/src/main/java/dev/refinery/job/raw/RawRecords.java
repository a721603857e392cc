package dev.refinery.job.raw;

import dev.refinery.model.PositionColumns;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.record.LandingHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** The rows of a raw table: Kafka's records, byte for byte, with their positions. */
public final class RawRecords {

  public static final LogicalType INSTANT = new LocalZonedTimestampType(6);
  static final List<RowType.RowField> POSITION =
      List.of(
          new RowType.RowField(PositionColumns.PARTITION, new IntType()),
          new RowType.RowField(PositionColumns.OFFSET, new BigIntType()),
          new RowType.RowField(PositionColumns.TIMESTAMP, INSTANT),
          new RowType.RowField(PositionColumns.FILE, VarCharType.STRING_TYPE),
          new RowType.RowField(PositionColumns.ROW, new BigIntType()),
          new RowType.RowField(PositionColumns.MAX_TIMESTAMP, INSTANT));
  public static final RowType COLUMNS = columns();

  private static final int KEY = 0;
  private static final int VALUE = 1;
  private static final int HEADERS = 2;
  private static final int FIRST_POSITION = 3;
  private static final RowData.FieldGetter[] GETTERS = RowValues.getters(COLUMNS);

  private RawRecords() {}

  private static RowType columns() {
    LogicalType bytes = new VarBinaryType(VarBinaryType.MAX_LENGTH);
    LogicalType header =
        RowType.of(
            new LogicalType[] {VarCharType.STRING_TYPE, bytes}, new String[] {"key", "value"});
    List<RowType.RowField> fields = new ArrayList<>();
    fields.add(new RowType.RowField("key", bytes));
    fields.add(new RowType.RowField("value", bytes));
    fields.add(new RowType.RowField("headers", new ArrayType(header)));
    return withPosition(fields);
  }

  public static RowType withPosition(List<RowType.RowField> fields) {
    return new RowType(false, Stream.concat(fields.stream(), POSITION.stream()).toList());
  }

  public static RowData toRow(
      ConsumerRecord<byte[], byte[]> record,
      LandingHeaders landing,
      long offset,
      long maxTimestamp) {
    Header[] headers = record.headers().toArray();
    Object[] pairs = new Object[headers.length];
    for (int i = 0; i < pairs.length; i++) {
      pairs[i] = GenericRowData.of(StringData.fromString(headers[i].key()), headers[i].value());
    }
    return GenericRowData.of(
        record.key(),
        record.value(),
        new GenericArrayData(pairs),
        record.partition(),
        offset,
        instant(record.timestamp()),
        StringData.fromString(landing.file()),
        landing.row(),
        instant(maxTimestamp));
  }

  /** A producer can set any timestamp, but Iceberg counts microseconds in 64 bits. */
  private static TimestampData instant(long millis) {
    return TimestampData.fromEpochMillis(Math.min(millis, Long.MAX_VALUE / 1000));
  }

  public static LandingHeaders landing(ConsumerRecord<byte[], byte[]> record) {
    return LandingHeaders.from(headers(record));
  }

  public static LandingHeaders landing(RowData raw) {
    return LandingHeaders.from(headers(raw));
  }

  /** Gives the value of the last header with a name. */
  public static Function<String, byte @Nullable []> headers(ConsumerRecord<byte[], byte[]> record) {
    return name -> {
      Header header = record.headers().lastHeader(name);
      return header == null ? null : header.value();
    };
  }

  public static Function<String, byte @Nullable []> headers(RowData raw) {
    return headers(raw.getArray(HEADERS));
  }

  static Function<String, byte @Nullable []> headers(ArrayData headers) {
    Map<String, byte @Nullable []> values = new HashMap<>();
    for (int i = 0; i < headers.size(); i++) {
      RowData header = headers.getRow(i, 2);
      values.put(header.getString(0).toString(), header.isNullAt(1) ? null : header.getBinary(1));
    }
    return values::get;
  }

  public static byte @Nullable [] key(RowData raw) {
    return (byte[]) GETTERS[KEY].getFieldOrNull(raw);
  }

  public static byte @Nullable [] value(RowData raw) {
    return (byte[]) GETTERS[VALUE].getFieldOrNull(raw);
  }

  public static int partition(RowData raw) {
    return raw.getInt(FIRST_POSITION);
  }

  public static long offset(RowData raw) {
    return raw.getLong(FIRST_POSITION + 1);
  }

  /** A row of {@code values} followed by the record's position. */
  public static GenericRowData withPosition(Object[] values, RowData raw) {
    GenericRowData row = new GenericRowData(values.length + POSITION.size());
    for (int i = 0; i < values.length; i++) {
      row.setField(i, values[i]);
    }
    for (int i = 0; i < POSITION.size(); i++) {
      row.setField(values.length + i, GETTERS[FIRST_POSITION + i].getFieldOrNull(raw));
    }
    return row;
  }
}
