package dev.refinery.job;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.history.HistoryWriter;
import dev.refinery.job.ingest.Bootstrap;
import dev.refinery.job.ingest.HistoryFeed;
import dev.refinery.job.ingest.KafkaIngest;
import dev.refinery.job.ingest.RecordProcessor;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.keyed.EventWriter;
import dev.refinery.job.keyed.NewestPerKey;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.keyed.Tombstones;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.Rejects;
import dev.refinery.job.trust.AddedColumns;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.Ancestry;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.runtime.follow.Ticks;
import dev.refinery.runtime.graph.SourceRows;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.write.AppendWriter;
import dev.refinery.runtime.write.JobWriters;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/** One source's part of phase 1: its ingest, and the writers of its table and its history. */
final class SourceOperators implements SourceRows {
  private final List<DataStream<RowData>> rejects = new ArrayList<>();
  private @Nullable DataStream<RowData> rows;
  private @Nullable DataStream<RowData> history;

  /** What it needs to start: where it begins, and the offsets that a run waits for. */
  record Start(SourcePlan plan, Bootstrap bootstrap, @Nullable HistoryFeed history, Offsets goal) {}

  SourceOperators(
      StreamExecutionEnvironment env,
      Lake lake,
      KafkaAccess kafka,
      String project,
      Start start,
      JobWriters writers) {
    JobPlan job = writers.job();
    SourcePlan source = start.plan();
    SingleOutputStreamOperator<RowData> records = ingest(env, kafka, project, start, job);
    writers.add(records);
    TargetTable rejectsTable = job.target(TableName.rejects(project));
    if (rejectsTable.indexed()) {
      rejects.add(records.getSideOutput(Rejects.OUTPUT));
    }
    if (source.waiting() == null) {
      SingleOutputStreamOperator<RowData> written = write(records, lake, project, start, job);
      writers.add(written);
      if (source.source().keyed()) {
        writers.keyed(TableName.phaseOne(project, source.name()), source.key());
      }
      rows = written;
      if (source.hasEvents()) {
        DataStream<RowData> warnings = written.getSideOutput(Rejects.OUTPUT);
        if (rejectsTable.indexed()) {
          rejects.add(warnings);
        } else {
          writers.add(AppendWriter.attach(warnings, rejectsTable).uid(source.name() + "/warnings"));
        }
      }
    }
    HistoryFeed feed = start.history();
    if (feed != null) {
      SingleOutputStreamOperator<RowData> written =
          HistoryWriter.attach(records, feed.plan(), project, job, feed.hasBootstrap());
      writers.add(written);
      history = written;
      writers.keyed(feed.plan().table(project), source.key());
    }
  }

  /** The tables that these operators write, in the order of their commits. */
  static List<TargetTable> targets(
      Lake lake, String project, SourcePlan source, Set<TableName> followed) {
    List<TargetTable> targets = new ArrayList<>();
    TableName name = TableName.phaseOne(project, source.name());
    targets.add(RawLayer.target(lake, project, source.source(), source.waiting() != null));
    if (source.waiting() != null) {
      lake.ensure(name, source.layout());
    } else if (source.source().keyed()) {
      Layout tombstones =
          new Layout(
              source.hasEvents() ? RowEvents.columns(source) : Tombstones.columns(source),
              List.of(),
              SourcePlan.definitions(List.of(source)));
      // In this order: after a crash between the two, a deleted key must be in at least one.
      targets.add(
          TargetTable.indexed(
              lake, TableName.tombstones(project, source.name()), tombstones, false));
      targets.add(TargetTable.indexed(lake, name, source.layout(), followed.contains(name)));
    } else {
      targets.add(TargetTable.appended(lake, name, source.layout()));
    }
    if (source.source().history()) {
      targets.addAll(new HistoryPlan(source).targets(lake, project, followed));
    }
    return targets.stream()
        .map(target -> target.madeFrom(Ancestry.ofSource(source.name())))
        .toList();
  }

  private static SingleOutputStreamOperator<RowData> ingest(
      StreamExecutionEnvironment env, KafkaAccess kafka, String project, Start start, JobPlan job) {
    String name = start.plan().name();
    KafkaIngest ingest =
        new KafkaIngest(
            kafka,
            start.plan(),
            job.target(TableName.raw(project, name)),
            job.target(TableName.rejects(project)),
            job.commits().archived().of(name),
            start.goal(),
            start.bootstrap(),
            new AddedColumns(TableName.phaseOne(project, name)),
            start.history());
    return Ticks.attach(env, name)
        .transform(
            "Take in " + name, InternalTypeInfo.of(RecordProcessor.columns(start.plan())), ingest)
        .uid(name + "/ingest");
  }

  private static SingleOutputStreamOperator<RowData> write(
      DataStream<RowData> records, Lake lake, String project, Start start, JobPlan job) {
    SourcePlan source = start.plan();
    TargetTable table = job.target(TableName.phaseOne(project, source.name()));
    if (!source.source().keyed()) {
      return AppendWriter.attach(records, table);
    }
    TargetTable tombstones = job.target(TableName.tombstones(project, source.name()));
    return source.hasEvents()
        ? EventWriter.attach(
            records, source, table, tombstones, !start.bootstrap().isEmpty(), job.follow())
        : NewestPerKey.attach(
            records,
            source,
            table,
            tombstones,
            lake.load(table.name()).schemas().values(),
            job.follow());
  }

  @Override
  public DataStream<RowData> rows() {
    return requireNonNull(rows);
  }

  @Override
  public DataStream<RowData> history() {
    return requireNonNull(history);
  }

  /** Only for a table of rejects with a writer of its own; to any other they are appended here. */
  @Override
  public DataStream<RowData> rejects() {
    return rejects.stream().reduce((a, b) -> a.union(b)).orElseThrow();
  }
}
