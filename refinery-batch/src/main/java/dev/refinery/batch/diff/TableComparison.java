package dev.refinery.batch.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.SchemaChanges;
import dev.refinery.model.PositionColumns;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.fields.FieldPath;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Compares a table's stored rows with those that it would have, in a batch job. */
final class TableComparison implements Serializable {
  private static final long serialVersionUID = 1L;

  /** What a key has on each side: how many rows, and one of them. */
  private static final InternalTypeInfo<RowData> SIDES =
      InternalTypeInfo.ofFields(
          new VarBinaryType(VarBinaryType.MAX_LENGTH),
          new BigIntType(),
          new VarBinaryType(VarBinaryType.MAX_LENGTH),
          new BigIntType(),
          new VarBinaryType(VarBinaryType.MAX_LENGTH));

  private final String table;
  private final boolean isNew;
  private final Side before;
  private final Side after;
  private final List<String> key;
  private final List<String> common;
  private final int samples;

  /** One side's rows. {@code identity} are the columns by which they are matched. */
  private record Side(RowType columns, RowFormat format, List<FieldPath> identity)
      implements Serializable {
    Side(RowType columns, List<String> identity) {
      this(
          columns,
          new RowFormat(columns),
          identity.stream().map(name -> FieldPath.find(columns, name).orElseThrow()).toList());
    }

    /**
     * As text, since a column may have another type on the other side. Shorter values come first.
     */
    byte[] identityOf(RowData row) {
      ByteArrayDataOutput bytes = ByteStreams.newDataOutput();
      for (FieldPath column : identity) {
        byte[] text =
            RowValues.toJson(RowValues.toJava(column.type(), column.get(row)))
                .toString()
                .getBytes(UTF_8);
        bytes.writeInt(text.length);
        bytes.write(text);
      }
      return bytes.toByteArray();
    }

    ObjectNode values(byte[] packed) {
      return (ObjectNode)
          RowValues.toJson(
              RowValues.zip(
                  columns.getFieldNames(),
                  RowValues.converter(columns).apply(format.unpack(new Packed(packed)))));
    }
  }

  /** {@code stored} is null for a table that has had no commit. */
  TableComparison(
      TableName name,
      @Nullable RowType stored,
      RowType planned,
      List<String> plannedKey,
      int samples) {
    table = name.toString();
    isNew = stored == null;
    this.samples = samples;
    RowType had = stored == null ? planned : stored;
    common = planned.getFieldNames().stream().filter(had.getFieldNames()::contains).toList();
    key =
        plannedKey.stream().allMatch(column -> FieldPath.find(had, column).isPresent())
            ? plannedKey
            : List.of();
    before = new Side(had, key.isEmpty() ? common : key);
    after = new Side(planned, key.isEmpty() ? common : key);
  }

  void attach(Optional<DataStream<RowData>> stored, DataStream<RowData> planned) {
    DataStream<RowData> sides =
        planned.map(
            row ->
                GenericRowData.of(
                    after.identityOf(row), 0L, null, 1L, after.format.pack(row).bytes()),
            SIDES);
    if (stored.isPresent()) {
      sides =
          sides.union(
              stored
                  .get()
                  .map(
                      row ->
                          GenericRowData.of(
                              before.identityOf(row),
                              1L,
                              before.format.pack(row).bytes(),
                              0L,
                              null),
                      SIDES));
    }
    sides
        .keyBy(row -> new Packed(row.getBinary(0)), Packed.TYPE)
        .reduce(
            (one, other) ->
                GenericRowData.of(
                    one.getBinary(0),
                    one.getLong(1) + other.getLong(1),
                    either(one, other, 2),
                    one.getLong(3) + other.getLong(3),
                    either(one, other, 4)))
        .flatMap(new Counting(this), BasicTypeInfo.VOID_TYPE_INFO)
        .sinkTo(new DiscardingSink<>());
  }

  private static byte @Nullable [] either(RowData one, RowData other, int field) {
    return !one.isNullAt(field)
        ? one.getBinary(field)
        : other.isNullAt(field) ? null : other.getBinary(field);
  }

  /** By the accumulators of the job. */
  TableDiff result(Map<String, Object> accumulators) {
    RowCounts counts = (RowCounts) requireNonNull(accumulators.get(table));
    Map<String, Long> byColumn = new LinkedHashMap<>();
    common.stream()
        .filter(counts.byColumn::containsKey)
        .forEach(column -> byColumn.put(column, counts.byColumn.get(column)));
    Map<String, String> was = isNew ? Map.of() : types(before.columns);
    Map<String, String> now = types(after.columns);
    return new TableDiff(
        table,
        isNew,
        key,
        Stream.concat(now.keySet().stream(), was.keySet().stream())
            .distinct()
            .filter(column -> !Objects.equals(was.get(column), now.get(column)))
            .map(column -> new TableDiff.Column(column, was.get(column), now.get(column)))
            .toList(),
        counts.before,
        counts.after,
        counts.rows(RowCounts.Kind.ADDED),
        counts.rows(RowCounts.Kind.REMOVED),
        counts.rows(RowCounts.Kind.CHANGED),
        byColumn,
        counts.samples());
  }

  private static Map<String, String> types(RowType columns) {
    return SchemaChanges.types(Layout.unpartitioned(columns).schema());
  }

  private void count(RowData sides, RowCounts counts) {
    byte[] order = sides.getBinary(0);
    long had = sides.getLong(1);
    long has = sides.getLong(3);
    counts.before += had;
    counts.after += has;
    counts.count(
        RowCounts.Kind.ADDED,
        has - had,
        order,
        () ->
            new TableDiff.Sample(
                keyOf(after, sides.getBinary(4)), null, shown(after.values(sides.getBinary(4)))));
    counts.count(
        RowCounts.Kind.REMOVED,
        had - has,
        order,
        () ->
            new TableDiff.Sample(
                keyOf(before, sides.getBinary(2)), shown(before.values(sides.getBinary(2))), null));
    if (key.isEmpty()
        || had == 0
        || has == 0
        || (Arrays.equals(sides.getBinary(2), sides.getBinary(4))
            && before.columns.getFields().equals(after.columns.getFields()))) {
      return;
    }
    ObjectNode was = before.values(sides.getBinary(2));
    ObjectNode now = after.values(sides.getBinary(4));
    List<String> differing =
        common.stream()
            .filter(column -> !was.get(column).toString().equals(now.get(column).toString()))
            .toList();
    differing.forEach(column -> counts.byColumn.merge(column, 1L, Long::sum));
    counts.count(
        RowCounts.Kind.CHANGED,
        differing.isEmpty() ? 0 : 1,
        order,
        () ->
            new TableDiff.Sample(
                keyOf(after, sides.getBinary(4)),
                was.retain(differing).toString(),
                now.retain(differing).toString()));
  }

  private String keyOf(Side side, byte[] packed) {
    RowData row = side.format.unpack(new Packed(packed));
    List<@Nullable Object> values = new ArrayList<>();
    side.identity.forEach(column -> values.add(RowValues.toJava(column.type(), column.get(row))));
    return RowValues.toJson(RowValues.zip(key, values)).toString();
  }

  private String shown(ObjectNode values) {
    return values.remove(key).remove(PositionColumns.ALL).toString();
  }

  private static final class Counting extends RichFlatMapFunction<RowData, Void> {
    private static final long serialVersionUID = 1L;

    private final TableComparison comparison;
    private transient RowCounts counts;

    Counting(TableComparison comparison) {
      this.comparison = comparison;
    }

    @Override
    public void open(OpenContext context) {
      counts = new RowCounts(comparison.samples);
    }

    @Override
    public void flatMap(RowData sides, Collector<Void> out) {
      comparison.count(sides, counts);
    }

    /** Not before, as a heartbeat would copy it while it changes. */
    @Override
    public void close() {
      getRuntimeContext().addAccumulator(comparison.table, counts);
    }
  }
}
