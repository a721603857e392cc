package dev.refinery.job;

import static java.util.Objects.requireNonNull;

import dev.refinery.job.ingest.Bootstrap;
import dev.refinery.job.ingest.HistoryFeed;
import dev.refinery.job.kafka.GapLog;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicEnds;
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
import dev.refinery.model.Source;
import dev.refinery.runtime.graph.SourceRows;
import dev.refinery.runtime.graph.StreamEvaluator;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.job.JobPlan;
import dev.refinery.runtime.job.JobSite;
import dev.refinery.runtime.job.Resume;
import dev.refinery.runtime.write.JobWriters;
import dev.refinery.sql.session.Feed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** The job of phase 1, ready to be built. */
public final class PhaseOneJob {
  private final TableGraph graph;
  private final JobPlan job;
  private final Map<String, SourceOperators.Start> sources;

  /** The sources' tables whose every row is read back, each with that snapshot. */
  private final Map<TableName, Long> whole;

  private PhaseOneJob(
      TableGraph graph,
      JobPlan job,
      Map<String, SourceOperators.Start> sources,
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
    List<String> definition = new ArrayList<>();
    List<TargetTable> ofSources = new ArrayList<>();
    for (SourcePlan source : plan.sources()) {
      definition.add(source.definition() + source.decoding() + source.dataColumns());
      ofSources.addAll(SourceOperators.targets(lake, project, source, followed));
    }
    definition.addAll(graph.definition());
    // Queries may name it in any project.
    lake.ensure(graph.orphans().name(), Layout.unpartitioned(graph.orphans().columns()));
    JobPlan job =
        JobPlan.of(
            site,
            graph.log(),
            StreamEvaluator.targets(graph, lake, ofSources, followed::contains, table -> Set.of()),
            definition,
            scan.start(),
            List.copyOf(readers.keySet()));

    Set<String> fromRaw = new HashSet<>(rebuild);
    plan.sources().stream()
        .filter(source -> SchemaCorrections.arePending(lake, project, source.source()))
        .forEach(source -> fromRaw.add(source.name()));
    if (!fromRaw.isEmpty()) {
      job = job.startingOver(Resume.Reason.REBUILD);
    } else if (!scan.gaps().isEmpty()) {
      job = job.startingOver(Resume.Reason.GAP_ACCEPTED);
    }
    for (Source source : plan.sources().stream().map(SourcePlan::source).toList()) {
      if (!requireNonNull(scan.replacements().get(source.name())).isEmpty()) {
        Replacements.announce(RawLayer.head(lake, project, source).table());
        job = job.startingOver(Resume.Reason.FILE_REPLACED, source.name());
      }
    }

    Map<String, SourceOperators.Start> sources = new LinkedHashMap<>();
    Map<TableName, Long> whole = new HashMap<>();
    for (SourcePlan source : plan.sources()) {
      Bootstrap own = Bootstrap.NONE;
      Bootstrap ofHistory = Bootstrap.NONE;
      HistoryPlan history = HistoryPlan.of(source).orElse(null);
      if (job.resume() instanceof Resume.StartOver) {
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
          new SourceOperators.Start(source, own, feed, scan.end().of(source.name())));
    }
    GapLog.record(lake, project, scan.gaps());
    return new PhaseOneJob(graph, job, sources, whole);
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
    return new PhaseOneJob(graph, job.reconciling(lake, whole), sources, whole);
  }

  public StreamGraph build(StreamExecutionEnvironment env, KafkaAccess kafka) {
    JobWriters writers = new JobWriters(job);
    Map<String, SourceRows> operators = new HashMap<>();
    sources.forEach(
        (name, start) ->
            operators.put(name, new SourceOperators(env, kafka, graph.project(), start, writers)));
    Feed none =
        (namespace, table, columns) -> {
          throw new IllegalStateException(table + " is read before it is built");
        };
    List<Source> topics = sources.values().stream().map(start -> start.plan().source()).toList();
    return new StreamEvaluator(env, graph, writers, none)
        .build(
            name -> requireNonNull(operators.get(name)),
            new TopicEnds(kafka, topics),
            Duration.ZERO);
  }
}
