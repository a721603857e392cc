package dev.refinery.batch.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.refinery.job.ingest.Bootstrap;
import dev.refinery.job.ingest.HistoryBootstrap;
import dev.refinery.job.kafka.Gap;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.job.raw.Replacements;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.maintain.ExpiredRecords;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.rows.Reshape;
import dev.refinery.schemas.fields.Traits;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * The sources as the next run would leave them, worked out without writing to the project's tables.
 * It decides as a job that starts over does: the stored tables stand for the records that they have
 * taken in, unless they cannot be trusted to, and only the later records are decoded.
 */
public final class FreshSources {
  private final String project;
  private final Lake lake;
  private final Optional<Commit> last;
  private final SchemaScan scan;
  private final Map<String, RowType> columns = new HashMap<>();
  private final Map<String, Traits> traits = new HashMap<>();
  private final Map<String, NewRecords> records = new HashMap<>();

  /**
   * Reads what Kafka holds now. It is not needed afterwards.
   *
   * @param lake frozen before this call, so that no table is ahead of what is read
   * @param scratch takes the copies of the records
   */
  public FreshSources(Project project, Lake lake, KafkaAccess kafka, Lake scratch) {
    this.project = project.name();
    this.lake = lake;
    last = CommitLog.last(lake, TableName.commits(project.name()));
    project.sources().forEach(this::requireReadable);
    Set<Source> withTopic = withTopic(project.sources(), kafka);
    Predicate<Source> hasTopic = withTopic::contains;
    try {
      scan =
          SchemaScan.of(
              project.only(hasTopic, table -> false), lake, kafka, false, ProgressListener.NONE);
      requireNoGaps(scan.gaps());
      for (Source source : project.sources()) {
        Offsets start = scan.start().of(source.name());
        Offsets end = scan.end().of(source.name());
        records.put(source.name(), NewRecords.copy(kafka, source, start, end, scratch));
      }
    } catch (PlanOutdated e) {
      throw RefineryException.failed(
          "Cannot read the new records: " + e.getMessage() + ". See what `refinery run` says.", e);
    }
    SchemaScan archived =
        SchemaScan.archived(project.only(hasTopic.negate(), table -> false), lake);
    for (SchemaScan part : List.of(scan, archived)) {
      columns.putAll(part.columns());
      traits.putAll(part.traits());
    }
  }

  /** The first run creates a topic. One that has gone since is for the survey to report. */
  private Set<Source> withTopic(List<Source> sources, KafkaAccess kafka) {
    try (TopicInspector topics = new TopicInspector(kafka)) {
      return sources.stream()
          .filter(it -> !archived(it).partitions().isEmpty() || topics.exists(it.topic()))
          .collect(Collectors.toSet());
    }
  }

  private void requireReadable(Source source) {
    boolean built =
        last.filter(commit -> commit.has(TableName.phaseOne(project, source.name()))).isPresent();
    if (source.postgres() != null && !source.keyed() && !built) {
      throw RefineryException.failed(
          "The key of %s comes from its database, and is known after the first: refinery run"
              .formatted(source.name()));
    }
    if (source.format().needsRegistry()
        && raw(source).filter(raw -> !RawSchemas.areNamedIn(raw.table())).isPresent()) {
      throw RefineryException.failed(
          "The format of %s has changed, so its archived records need their schemas first: refinery run"
              .formatted(source.name()));
    }
  }

  private static void requireNoGaps(List<Gap> gaps) {
    if (!gaps.isEmpty()) {
      throw RefineryException.failed(
          gaps.stream().map(Gap::describe).collect(joining(".\n"))
              + ".\nTo go on without those records: refinery run --accept-gaps");
    }
  }

  /** By source, the data columns that fit all its records. */
  public Map<String, RowType> columns() {
    return columns;
  }

  public Map<String, Traits> traits() {
    return traits;
  }

  public SchemaScan scan() {
    return scan;
  }

  /** The rows that the source's raw table would have. */
  public DataStream<RowData> rawRows(StreamExecutionEnvironment env, Source source) {
    TableSnapshot copy = recordsOf(source).copy();
    Optional<TableSnapshot> raw = raw(source);
    RowType wanted = raw.orElse(copy).columns();
    DataStream<RowData> added = Reshape.attach(copy.scan(env), copy.columns(), wanted);
    return raw.map(table -> added.union(table.scan(env, wanted.getFieldNames()))).orElse(added);
  }

  /** {@code remarks} hears of it when more than the new records must be read. */
  public BatchSource batch(
      StreamExecutionEnvironment env, SourcePlan plan, Consumer<String> remarks) {
    Optional<Bootstrap> bootstrap = bootstrap(plan);
    bootstrap.map(Bootstrap::remark).ifPresent(remarks);
    Offsets from = bootstrap.map(Bootstrap::from).orElse(Offsets.NONE);
    // A key's versions can be merged twice, but what Debezium's events say cannot.
    return new BatchSource(
        env,
        project,
        plan,
        name -> plan.hasEvents() ? committed(name) : TableSnapshot.head(lake, name),
        records(env, plan.name(), plan.source(), from, bootstrap));
  }

  /** A history's tables can stand for fewer records than its source's, as when it is new. */
  public DataStream<RowData> history(StreamExecutionEnvironment env, HistoryPlan history) {
    SourcePlan plan = history.source();
    Optional<Bootstrap> bootstrap = bootstrap(plan);
    Map<Integer, Long> kept =
        bootstrap
            .filter(any -> allExist(List.of(history.table(project), history.eventTable(project))))
            .map(ofSource -> HistoryBootstrap.plan(lake, project, history, ofSource))
            .filter(own -> own.remark() == null)
            .map(HistoryBootstrap::from)
            .orElse(Map.of());
    Offsets from =
        new Offsets(
            archived(plan.source()).partitions().stream()
                .filter(at -> kept.containsKey(at.partition()))
                .map(at -> at.advancedTo(kept.getOrDefault(at.partition(), 0L), 0, 0))
                .toList());
    BatchSource.Records records = records(env, history.name(), plan.source(), from, bootstrap);
    return new BatchSource(env, project, plan, this::committed, records).history();
  }

  /** The source's records from these offsets on, for the table of this name. */
  private BatchSource.Records records(
      StreamExecutionEnvironment env,
      String table,
      Source source,
      Offsets from,
      Optional<Bootstrap> bootstrap) {
    NewRecords added = recordsOf(source);
    List<String> names = added.copy().columns().getFieldNames();
    DataStream<RowData> rows = added.copy().scan(env, names);
    TableSnapshot raw = raw(source).orElse(added.copy());
    if (!from.covers(ExpiredRecords.of(raw.table()).endIn(archived(source)))) {
      throw RefineryException.failed(
          "%s has to be built again, but `retain` has let records expire from %s. See what `refinery run` says."
              .formatted(table, raw.name()));
    }
    if (raw(source).isPresent()) {
      rows = rows.union(raw.scan(env, names, RawLayer.filesBetween(raw, from, archived(source))));
    }
    return new BatchSource.Records(
        rows,
        raw.table(),
        added.schemas(),
        prefix(from),
        bootstrap.map(Bootstrap::replacements).orElseGet(() -> replacements(source, raw)),
        false,
        from.covers(scan.end().of(source.name())));
  }

  private TableSnapshot committed(TableName name) {
    return TableSnapshot.asOf(lake, name, last);
  }

  private boolean allExist(Collection<TableName> tables) {
    return tables.stream().allMatch(table -> lake.find(table).isPresent());
  }

  /** Empty where the topic, or a table that it would look at, has yet to be created. */
  private Optional<Bootstrap> bootstrap(SourcePlan plan) {
    return scan.columns().containsKey(plan.name())
            && raw(plan.source()).isPresent()
            && allExist(Bootstrap.names(project, plan).values())
        ? Optional.of(Bootstrap.plan(lake, project, plan, false, scan))
        : Optional.empty();
  }

  private Replacements replacements(Source source, TableSnapshot raw) {
    Replacements all = Replacements.archived(raw);
    all.addAll(scan.replacements().getOrDefault(source.name(), new Replacements()));
    return all;
  }

  private static ExpiredRecords prefix(Offsets end) {
    return new ExpiredRecords(
        end.partitions().stream()
            .map(at -> new ExpiredRecords.Prefix(at.partition(), at.nextOffset(), at.records()))
            .toList());
  }

  private NewRecords recordsOf(Source source) {
    return requireNonNull(records.get(source.name()));
  }

  private Offsets archived(Source source) {
    return RawLayer.offsets(lake, project, source);
  }

  private Optional<TableSnapshot> raw(Source source) {
    return TableSnapshot.find(lake, TableName.raw(project, source.name()));
  }
}
