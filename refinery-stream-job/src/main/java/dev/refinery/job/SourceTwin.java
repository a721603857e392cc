package dev.refinery.job;

import com.google.common.collect.Streams;
import dev.refinery.lake.read.TableVersion;
import dev.refinery.lake.rows.RowKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.MapPartitionFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * A source's table and its rejects, worked out in batch from the raw layer. It shares decoding with
 * the job, but finds each key's winner the plain way: all its records, sorted.
 */
public final class SourceTwin {
  public static final RowType REJECT_COLUMNS = Refiner.REJECT_COLUMNS;

  private static final OutputTag<RowData> REJECTS =
      new OutputTag<>("rejects", InternalTypeInfo.of(REJECT_COLUMNS));

  private final SourcePlan plan;
  private final SingleOutputStreamOperator<RowData> versions;

  public SourceTwin(StreamExecutionEnvironment env, SourcePlan plan, TableVersion rawTable) {
    this.plan = plan;
    DataStream<RowData> raw = rawTable.scan(env, RawRecords.COLUMNS.getFieldNames());
    List<RowType.RowField> fields = new ArrayList<>(plan.columns().getFields());
    fields.add(new RowType.RowField(RawRecords.MAX_TIMESTAMP + " millis", new BigIntType()));
    versions = raw.process(new Refine(plan), InternalTypeInfo.of(new RowType(fields)));
  }

  public DataStream<RowData> rejects() {
    return versions.getSideOutput(REJECTS);
  }

  public DataStream<RowData> rows() {
    InternalTypeInfo<RowData> type = InternalTypeInfo.of(plan.columns());
    if (!plan.source().keyed()) {
      int[] columns = IntStream.range(0, plan.columns().getFieldCount()).toArray();
      return versions.map(row -> ProjectedRowData.from(columns).replaceRow(row), type);
    }
    RowKey key = plan.key();
    return versions
        .keyBy(key, key.type())
        .fullWindowPartition()
        .mapPartition(new PickWinner(plan))
        .returns(type);
  }

  private static final class Refine
      extends org.apache.flink.streaming.api.functions.ProcessFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final SourcePlan plan;
    private transient Refiner refiner;
    private transient List<RowData> rejects;

    Refine(SourcePlan plan) {
      this.plan = plan;
    }

    @Override
    public void open(OpenContext context) {
      rejects = new ArrayList<>();
      refiner = new Refiner(plan, rejects::add);
    }

    @Override
    public void processElement(RowData raw, Context context, Collector<RowData> out) {
      RowData row = refiner.refine(raw, RawRecords.landing(raw));
      if (row != null) {
        out.collect(
            new JoinedRowData(
                row.getRowKind(), row, GenericRowData.of(RawRecords.maxTimestamp(raw))));
      }
      rejects.forEach(reject -> context.output(REJECTS, reject));
      rejects.clear();
    }
  }

  private record PickWinner(SourcePlan plan) implements MapPartitionFunction<RowData, RowData> {

    /** A record, and the record whose {@code order_by} it has: a tombstone borrows one. */
    private record Candidate(RowData row, RowData orderedAs) {}

    @Override
    public void mapPartition(Iterable<RowData> versions, Collector<RowData> out) {
      int partition = plan.dataColumns().getFieldCount();
      int width = plan.columns().getFieldCount();
      Comparator<RowData> order = plan.order();
      Comparator<RowData> byOffset =
          Comparator.<RowData>comparingInt(row -> row.getInt(partition))
              .thenComparingLong(row -> row.getLong(partition + 1));
      Map<Integer, RowData> highest = new HashMap<>();
      List<Candidate> candidates = new ArrayList<>();
      for (RowData row : Streams.stream(versions).sorted(byOffset).toList()) {
        RowData top = highest.merge(row.getInt(partition), row, BinaryOperator.maxBy(order));
        candidates.add(new Candidate(row, row.getRowKind() == Refiner.TOMBSTONE ? top : row));
      }
      RowData winner =
          Collections.max(
                  candidates,
                  Comparator.comparing(Candidate::orderedAs, order)
                      .thenComparingLong(candidate -> candidate.row().getLong(width))
                      .thenComparing(Candidate::row, byOffset))
              .row();
      if (winner.getRowKind() == RowKind.INSERT) {
        out.collect(ProjectedRowData.from(IntStream.range(0, width).toArray()).replaceRow(winner));
      }
    }
  }
}
