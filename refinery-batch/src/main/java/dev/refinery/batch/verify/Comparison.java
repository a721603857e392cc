package dev.refinery.batch.verify;

import static java.util.stream.Collectors.joining;

import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Counts;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.RowKey;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.util.Collector;

/**
 * A stored table beside the rows that batch gives for it. Checksums come first, as they need no
 * shuffle; only a table whose checksums differ is compared row by row, to name a key.
 */
record Comparison(
    TableSnapshot stored, RowKey key, Function<BatchJob, DataStream<RowData>> expected) {
  private static final int KEYS_NAMED = 3;

  /** A row's hash, its key as text, and how many more of it batch has than the table. */
  private static final InternalTypeInfo<RowData> SURPLUS =
      InternalTypeInfo.ofFields(VarCharType.STRING_TYPE, VarCharType.STRING_TYPE, new BigIntType());

  void addChecksums(BatchJob batchJob) {
    addChecksum(expected.apply(batchJob), "expected");
    addChecksum(stored.scan(batchJob.env()), "stored");
  }

  private void addChecksum(DataStream<RowData> rows, String side) {
    rows.flatMap(
            new Checksum(stored.columns(), side + " " + stored.name()),
            BasicTypeInfo.VOID_TYPE_INFO)
        .sinkTo(new DiscardingSink<>());
  }

  /** How many rows batch has given so far, by the accumulators of that job. */
  long expectedRowCount(Map<String, Object> checksums) {
    return (Long) checksums.getOrDefault("rows expected " + stored.name(), 0L);
  }

  /** Judges by the accumulators of the job that {@link #addChecksums} was given. */
  Verdict verdict(Map<String, Object> checksums, Supplier<BatchJob> another) throws Exception {
    Function<String, Long> value =
        name -> (Long) checksums.getOrDefault(name + " " + stored.name(), 0L);
    if (value.apply("hash expected").equals(value.apply("hash stored"))
        && value.apply("rows expected").equals(value.apply("rows stored"))) {
      return new Verdict(true, stored.name() + ": " + Counts.of(value.apply("rows stored"), "row"));
    }
    BatchJob batchJob = another.get();
    List<RowData> surplus =
        surplus(expected.apply(batchJob), 1)
            .union(surplus(stored.scan(batchJob.env()), -1))
            .keyBy(row -> row.getString(0).toString(), BasicTypeInfo.STRING_TYPE_INFO)
            .reduce(
                (a, b) ->
                    GenericRowData.of(a.getString(0), a.getString(1), a.getLong(2) + b.getLong(2)))
            .filter(row -> row.getLong(2) != 0)
            .executeAndCollect(2 * KEYS_NAMED);
    return new Verdict(
        false,
        "%s: %s where batch gives %s; it differs at %s"
            .formatted(
                stored.name(),
                Counts.of(value.apply("rows stored"), "row"),
                Counts.number(value.apply("rows expected")),
                surplus.stream()
                    .map(row -> row.getString(1).toString())
                    .distinct()
                    .limit(KEYS_NAMED)
                    .sorted()
                    .collect(joining(", "))));
  }

  private DataStream<RowData> surplus(DataStream<RowData> rows, long sign) {
    return rows.map(new Surplus(stored.columns(), key, sign), SURPLUS);
  }

  private static final class Checksum extends RichFlatMapFunction<RowData, Void> {
    private static final long serialVersionUID = 1L;

    private final RowType columns;
    private final String name;
    private transient RowFormat format;
    private transient LongCounter hash;
    private transient LongCounter rows;

    Checksum(RowType columns, String name) {
      this.columns = columns;
      this.name = name;
    }

    @Override
    public void open(OpenContext context) {
      format = new RowFormat(columns);
      hash = getRuntimeContext().getLongCounter("hash " + name);
      rows = getRuntimeContext().getLongCounter("rows " + name);
    }

    @Override
    public void flatMap(RowData row, Collector<Void> out) {
      hash.add(format.hash(row).asLong());
      rows.add(1L);
    }
  }

  private static final class Surplus extends RichMapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final RowType columns;
    private final RowKey key;
    private final long sign;
    private transient RowFormat format;

    Surplus(RowType columns, RowKey key, long sign) {
      this.columns = columns;
      this.key = key;
      this.sign = sign;
    }

    @Override
    public void open(OpenContext context) {
      format = new RowFormat(columns);
    }

    @Override
    public RowData map(RowData row) {
      return GenericRowData.of(
          StringData.fromString(format.hash(row).toString()),
          StringData.fromString(key.describe(key.getKey(row))),
          sign);
    }
  }
}
