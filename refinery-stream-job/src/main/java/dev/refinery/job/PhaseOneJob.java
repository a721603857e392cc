package dev.refinery.job;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.history.HistoryWriter;
import dev.refinery.job.ingest.AddedColumns;
import dev.refinery.job.ingest.Bootstrap;
import dev.refinery.job.ingest.HistoryBootstrap;
import dev.refinery.job.ingest.HistoryFeed;
import dev.refinery.job.ingest.KafkaIngest;
import dev.refinery.job.ingest.RecordProcessor;
import dev.refinery.job.kafka.GapLog;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicEnds;
import dev.refinery.job.keyed.EventWriter;
import dev.refinery.job.keyed.NewestPerKey;
import dev.refinery.job.keyed.RowEvents;
import dev.refinery.job.keyed.Tombstones;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.PhaseOnePlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.Rejects;
import dev.refinery.job.raw.Replacements;
import dev.refinery.job.raw.SchemaCorrections;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.Source;
import dev.refinery.runtime.commit.Committer;
import dev.refinery.runtime.commit.JobMetrics;
import dev.refinery.runtime.follow.Ticks;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Resume;
import dev.refinery.runtime.sql.StreamingSql;
import dev.refinery.runtime.write.AppendWriter;
import dev.refinery.runtime.write.JobWriters;
import dev.refinery.sql.plan.TablePlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** The job of phase 1, ready to be built. */
public final class PhaseOneJob {
  private final PhaseOnePlan plan;

  private final JobPlan job;
  private final Map<String, Bootstrap> bootstraps;
  private final Map<String, HistoryFeed> histories = new LinkedHashMap<>();
  private final Offsets goal;

  private PhaseOneJob(
      PhaseOnePlan plan, JobPlan job, Map<String, Bootstrap> bootstraps, Offsets goal) {
    this.goal = goal;
    this.plan = plan;
    this.bootstraps = bootstraps;
    this.job = job;
  }

  /**
   * Creates the tables that are missing, and finds the state to start from.
   *
   * @param readers by the log of each consumer, the tables that it reads
   * @param published the tables whose changes go to a topic
   * @param rebuild the sources to derive again from the raw layer
   */
  public static PhaseOneJob prepare(
      PhaseOnePlan plan,
      JobSite site,
      SchemaScan scan,
      Map<TableName, Set<TableName>> readers,
      Set<TableName> published,
      Set<String> rebuild) {
    String project = plan.project();
    List<String> definition = new ArrayList<>();
    plan.sources()
        .forEach(
            source ->
                definition.add(source.definition() + source.decoding() + source.dataColumns()));
    plan.tables().ready().forEach(table -> definition.add(table.fingerprint()));
    plan.tables().links().forEach(link -> definition.add(link.toString()));
    JobPlan job =
        JobPlan.of(
            site,
            TableName.commits(project),
            targets(
                plan,
                site.lake(),
                Stream.concat(readers.values().stream().flatMap(Set::stream), published.stream())
                    .collect(Collectors.toSet())),
            definition,
            scan.start(),
            List.copyOf(readers.keySet()));
    Set<String> fromRaw = new HashSet<>(rebuild);
    plan.sources().stream()
        .filter(source -> SchemaCorrections.arePending(site.lake(), project, source.source()))
        .forEach(source -> fromRaw.add(source.name()));
    if (!fromRaw.isEmpty()) {
      job = job.startingOver(Resume.Reason.REBUILD);
    } else if (!scan.gaps().isEmpty()) {
      job = job.startingOver(Resume.Reason.GAP_ACCEPTED);
    }
    for (Source source : plan.sources().stream().map(SourcePlan::source).toList()) {
      if (!requireNonNull(scan.replacements().get(source.name())).isEmpty()) {
        Replacements.announce(RawLayer.head(site.lake(), project, source).table());
        job = job.startingOver(Resume.Reason.FILE_REPLACED, source.name());
      }
    }
    Map<String, Bootstrap> bootstraps = new LinkedHashMap<>();
    if (job.resume() instanceof Resume.StartOver) {
      for (SourcePlan source : plan.sources()) {
        bootstraps.put(
            source.name(),
            Bootstrap.plan(site.lake(), project, source, fromRaw.contains(source.name()), scan));
      }
    }
    GapLog.record(site.lake(), project, scan.gaps());
    PhaseOneJob main = new PhaseOneJob(plan, job, bootstraps, scan.end());
    plan.sources()
        .forEach(
            source ->
                HistoryPlan.of(source).ifPresent(history -> main.addHistory(history, site.lake())));
    return main;
  }

  private void addHistory(HistoryPlan history, Lake lake) {
    Bootstrap ofSource = bootstraps.get(history.source().name());
    HistoryBootstrap bootstrap =
        ofSource == null
            ? HistoryBootstrap.NONE
            : HistoryBootstrap.plan(lake, plan.project(), history, ofSource);
    histories.put(history.source().name(), new HistoryFeed(history, bootstrap));
  }

  private static List<TargetTable> targets(PhaseOnePlan plan, Lake lake, Set<TableName> followed) {
    String project = plan.project();
    List<TargetTable> targets = new ArrayList<>(PhaseOneAudit.targets(plan, lake));
    for (SourcePlan source : plan.sources()) {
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
    }
    for (TablePlan table : plan.tables().ready()) {
      TableName name = TableName.phaseOne(project, table.name());
      targets.add(
          TargetTable.indexed(
              lake,
              name,
              Layout.of(table.definition(), table.columns(), table.properties()),
              followed.contains(name)));
    }
    return targets;
  }

  /** What a user should know about where the job starts. */
  public List<String> remarks() {
    return Stream.concat(
            bootstraps.values().stream()
                .flatMap(bootstrap -> Stream.ofNullable(bootstrap.remark())),
            histories.values().stream().flatMap(HistoryFeed::remarks))
        .toList();
  }

  /** Whether it starts over, and derives this source from all of its raw records. */
  public boolean readsRawLayer(String source) {
    Bootstrap bootstrap = bootstraps.getOrDefault(source, Bootstrap.NONE);
    return !bootstrap.isEmpty() && bootstrap.from().equals(Offsets.NONE);
  }

  /** Whether it starts over, and takes this source's rows as they are stored. */
  public boolean readsOwnTable(String source) {
    return !bootstraps.getOrDefault(source, Bootstrap.NONE).from().equals(Offsets.NONE);
  }

  public JobPlan job() {
    return job;
  }

  public StreamGraph build(StreamExecutionEnvironment env, KafkaAccess kafka) {
    String project = plan.project();
    StreamingSql sql =
        new StreamingSql(
            env,
            project,
            plan.functions(),
            (namespace, table, columns) -> {
              throw new IllegalStateException(table + " is read before it is built");
            });
    JobWriters writers = new JobWriters(job);
    PhaseOneAudit audit = new PhaseOneAudit(plan, job, writers);
    for (SourcePlan source : plan.sources()) {
      SingleOutputStreamOperator<RowData> rows = ingest(env, kafka, source);
      writers.add(rows);
      audit.addIngest(rows);
      if (source.waiting() == null) {
        SingleOutputStreamOperator<RowData> written = write(rows, source);
        if (source.hasEvents()) {
          audit.addWarnings(source, written.getSideOutput(Rejects.OUTPUT));
        }
        writers.add(written);
        sql.provide(source.name(), written);
      }
      HistoryFeed history = histories.get(source.name());
      if (history != null) {
        SingleOutputStreamOperator<RowData> versions =
            HistoryWriter.attach(rows, history.plan(), project, job, history.hasBacklog());
        writers.add(versions);
        sql.provide(history.plan().name(), versions);
      }
    }
    sql.runAll(
        plan.tables(),
        (table, changes) ->
            writers.write(
                changes, TableName.phaseOne(project, table.name()), table.definition().key()));
    audit.write(sql);
    Committer.attach(
        writers.reports(),
        job.commits(),
        new JobMetrics.Subject(
            new TopicEnds(kafka, plan.sources().stream().map(SourcePlan::source).toList()),
            Duration.ZERO,
            TableName.rejects(project),
            TableName.orphans(project)));
    return sql.graph();
  }

  private SingleOutputStreamOperator<RowData> write(DataStream<RowData> rows, SourcePlan source) {
    TargetTable table = job.target(TableName.phaseOne(plan.project(), source.name()));
    if (!source.source().keyed()) {
      return AppendWriter.attach(rows, table);
    }
    TargetTable tombstones = job.target(TableName.tombstones(plan.project(), source.name()));
    boolean hasBacklog = !bootstraps.getOrDefault(source.name(), Bootstrap.NONE).isEmpty();
    return source.hasEvents()
        ? EventWriter.attach(rows, source, table, tombstones, hasBacklog, job.follow())
        : NewestPerKey.attach(rows, source, table, tombstones, job.follow());
  }

  private SingleOutputStreamOperator<RowData> ingest(
      StreamExecutionEnvironment env, KafkaAccess kafka, SourcePlan source) {
    String project = plan.project();

    KafkaIngest ingest =
        new KafkaIngest(
            kafka,
            source,
            job.target(TableName.raw(project, source.name())),
            job.target(TableName.rejects(project)),
            job.commits().archived().of(source.name()),
            goal.of(source.name()),
            bootstraps.getOrDefault(source.name(), Bootstrap.NONE),
            new AddedColumns(TableName.phaseOne(project, source.name())),
            histories.get(source.name()));
    return Ticks.attach(env, source.name())
        .transform(
            "Take in " + source.name(),
            InternalTypeInfo.of(RecordProcessor.columns(source)),
            ingest)
        .uid(source.name() + "/intake");
  }
}
