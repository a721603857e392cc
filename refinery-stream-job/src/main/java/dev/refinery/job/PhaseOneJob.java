package dev.refinery.job;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.refinery.job.ingest.Bootstrap;
import dev.refinery.job.ingest.HistoryFeed;
import dev.refinery.job.ingest.Ingest;
import dev.refinery.job.ingest.SameTopics;
import dev.refinery.job.kafka.Gap;
import dev.refinery.job.kafka.GapLog;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicEnds;
import dev.refinery.job.kafka.TopicsSource;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.PhaseOnePlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.Replacements;
import dev.refinery.job.raw.SchemaCorrections;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.job.trust.TrustDecision;
import dev.refinery.job.trust.TrustedRows;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import dev.refinery.lake.write.TargetTable;
import dev.refinery.model.Advice;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Progress;
import dev.refinery.runtime.graph.SourceFlows;
import dev.refinery.runtime.graph.StreamEvaluator;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Part;
import dev.refinery.runtime.job.Resume;
import dev.refinery.runtime.job.Reviser;
import dev.refinery.runtime.write.JobWriters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.types.logical.RowType;

/** The job of phase 1, ready to be built. */
public final class PhaseOneJob {
  private final TableGraph graph;
  private final JobPlan job;
  private final Map<String, Ingest.Start> sources;

  /** The sources' tables whose every row is read back, each with that snapshot. */
  private final Map<TableName, Long> whole;

  private PhaseOneJob(
      TableGraph graph,
      JobPlan job,
      Map<String, Ingest.Start> sources,
      Map<TableName, Long> whole) {
    this.whole = whole;
    this.graph = graph;
    this.job = job;
    this.sources = sources;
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
    Lake lake = site.lake();
    TableGraph graph = plan.graph();
    Set<TableName> followed = new HashSet<>(published);
    readers.values().forEach(followed::addAll);
    List<Part> parts = new ArrayList<>();
    List<TargetTable> ofSources = new ArrayList<>();
    for (SourcePlan source : plan.sources()) {
      List<TargetTable> own = SourceSteps.targets(lake, project, source, followed);
      ofSources.addAll(own);
      // The columns of one that waits are in no table.
      String definition =
          source.definition()
              + source.decoding()
              + (source.waiting() == null ? "" : source.dataColumns());
      parts.add(
          new Part(
              Part.ofSource(source.name()),
              definition,
              own.stream().map(TargetTable::name).toList(),
              Set.of()));
    }
    parts.addAll(graph.parts((table, column) -> ""));
    // Queries may name it in any project.
    lake.ensure(graph.orphans().name(), Layout.unpartitioned(graph.orphans().columns()));
    JobPlan job =
        JobPlan.of(
            site,
            graph.log(),
            StreamEvaluator.targets(graph, lake, ofSources, followed::contains, table -> Set.of()),
            parts,
            scan.start(),
            List.copyOf(readers.keySet()),
            halted(plan, scan));

    Set<String> fromRaw = new HashSet<>(rebuild);
    plan.sources().stream()
        .filter(source -> SchemaCorrections.arePending(lake, project, source.source()))
        .forEach(source -> fromRaw.add(source.name()));
    Set<String> forced = new HashSet<>(fromRaw);
    scan.gaps().forEach(gap -> forced.add(gap.resumed().source()));
    if (!fromRaw.isEmpty()) {
      job = job.startingOver(Resume.Reason.REBUILD);
    } else if (!scan.gaps().isEmpty()) {
      job = job.startingOver(Resume.Reason.GAP_ACCEPTED);
    }
    for (Source source : plan.sources().stream().map(SourcePlan::source).toList()) {
      if (!requireNonNull(scan.replacements().get(source.name())).isEmpty()) {
        Replacements.announce(RawLayer.head(lake, project, source).table());
        job = job.startingOver(Resume.Reason.FILE_REPLACED, source.name());
        forced.add(source.name());
      }
    }
    PhaseOneJob prepared = withStarts(plan, revise(job, plan, lake, forced), lake, scan, fromRaw);
    GapLog.record(lake, project, scan.gaps());
    return prepared;
  }

  /** Decides what each source that starts over loads. */
  private static PhaseOneJob withStarts(
      PhaseOnePlan plan, JobPlan job, Lake lake, SchemaScan scan, Set<String> fromRaw) {
    String project = plan.project();

    Map<String, Ingest.Start> sources = new LinkedHashMap<>();
    Map<TableName, Long> whole = new HashMap<>();
    for (SourcePlan source : plan.sources()) {
      Bootstrap own = Bootstrap.NONE;
      Bootstrap ofHistory = Bootstrap.NONE;
      HistoryPlan history = HistoryPlan.of(source).orElse(null);
      if (job.startsOver(Part.ofSource(source.name()))) {
        TrustDecision decision = new TrustDecision(lake, project, source);
        TrustedRows trusted = decision.forSource(scan, fromRaw.contains(source.name()));
        own = Bootstrap.of(trusted);
        trusted
            .wholeSnapshot(source.name())
            .ifPresent(id -> whole.put(TableName.phaseOne(project, source.name()), id));
        if (history != null) {
          ofHistory = Bootstrap.of(decision.forHistory(history, trusted));
        }
      }
      HistoryFeed feed = history == null ? null : new HistoryFeed(history, ofHistory);
      sources.put(
          source.name(),
          new Ingest.Start(
              source, scan.start().of(source.name()), scan.end().of(source.name()), own, feed));
    }
    return new PhaseOneJob(plan.graph(), job, sources, whole);
  }

  private static Map<TableName, String> halted(PhaseOnePlan plan, SchemaScan scan) {
    Map<TableName, String> halted = new HashMap<>();
    for (SourcePlan source : plan.sources()) {
      List<Gap> gaps =
          scan.halting().stream()
              .filter(gap -> gap.resumed().source().equals(source.name()))
              .toList();
      if (!gaps.isEmpty()) {
        String reason = Gap.explain(gaps, plan.project());
        if (source.waiting() != null) {
          // It has no table yet whose pause could say so.
          throw RefineryException.failed(reason);
        }
        halted.put(TableName.phaseOne(plan.project(), source.name()), reason);
      }
    }
    return halted;
  }

  private static JobPlan revise(JobPlan job, PhaseOnePlan plan, Lake lake, Set<String> forced) {
    return Reviser.revise(
        lake,
        job,
        forced.stream().map(Part::ofSource).collect(Collectors.toSet()),
        part ->
            plan.sources().stream()
                .anyMatch(
                    source ->
                        Part.ofSource(source.name()).equals(part)
                            && onlyGainsColumns(job, lake, plan.project(), source)));
  }

  /** The state of events and of a history holds rows that cannot take more columns. */
  private static boolean onlyGainsColumns(
      JobPlan job, Lake lake, String project, SourcePlan source) {
    if (source.waiting() != null || source.hasEvents() || source.source().history()) {
      return false;
    }
    TableName rows = TableName.phaseOne(project, source.name());
    TableName tombstones = TableName.tombstones(project, source.name());
    return job.target(rows).keepsFieldsOf(lake.load(rows))
        && (!source.source().keyed()
            || job.target(tombstones).table().schema().sameSchema(lake.load(tombstones).schema()))
        && new TrustDecision(lake, project, source).hasNoDoubt();
  }

  /** What a user should know about where the job starts. */
  public List<Advice> advice() {
    return Stream.concat(
            sources.values().stream()
                .flatMap(source -> Stream.ofNullable(source.bootstrap().advice())),
            sources.values().stream()
                .flatMap(source -> Stream.ofNullable(source.history()))
                .flatMap(HistoryFeed::advice))
        .toList();
  }

  /** Whether it starts over, and derives this source from all of its raw records. */
  public boolean readsRawLayer(String source) {
    return !bootstrap(source).isEmpty() && !readsOwnTable(source);
  }

  /** Whether it starts over, and takes this source's rows as they are stored. */
  public boolean readsOwnTable(String source) {
    return !bootstrap(source).from().equals(Offsets.NONE);
  }

  private Bootstrap bootstrap(String source) {
    return requireNonNull(sources.get(source)).bootstrap();
  }

  public JobPlan job() {
    return job;
  }

  /** If it starts over, it then writes only the rows that differ from the stored ones. */
  public PhaseOneJob reconciling(Lake lake) {
    String loads =
        sources.values().stream()
            .flatMap(
                source ->
                    Stream.concat(
                        Stream.of(source.bootstrap()),
                        Stream.ofNullable(source.history()).map(HistoryFeed::bootstrap)))
            .map(Bootstrap::describe)
            .collect(joining(" "));
    return new PhaseOneJob(graph, job.reconciling(lake, whole, loads), sources, whole);
  }

  public StreamGraph build(StreamExecutionEnvironment env, Lake lake, KafkaAccess kafka) {
    String project = graph.project();
    JobWriters writers = new JobWriters(job, new Dataflow());
    SameTopics sameTopics = new SameTopics(kafka);
    writers.dataflow().start(sameTopics, null, RowType.of());
    Map<String, SourceFlows> flows = new HashMap<>();
    List<TopicsSource.Followed> followed = new ArrayList<>();
    sources.forEach(
        (name, start) -> {
          TableName table = TableName.phaseOne(project, name);
          Ingest ingest =
              new Ingest(
                  kafka.registry(),
                  start,
                  table,
                  job.target(TableName.raw(project, name)),
                  job.target(TableName.rejects(project)));
          sameTopics.watch(ingest);
          writers.begin(Part.ofSource(name));
          flows.put(name, SourceSteps.add(lake, project, start, ingest, writers));
          if (!job.commits().halted().containsKey(table)) {
            followed.add(
                new TopicsSource.Followed(
                    start.plan().source(),
                    job.generations().uidPrefix(writers.part()),
                    start.start()));
          }
        });
    StreamEvaluator tables = new StreamEvaluator(lake, graph, writers);
    tables.addTables(flows);
    List<Source> topics = sources.values().stream().map(start -> start.plan().source()).toList();
    return tables.build(
        TopicsSource.attach(env, kafka, followed),
        Progress.CAUGHT_UP,
        new TopicEnds(kafka, topics),
        Duration.ZERO);
  }
}
