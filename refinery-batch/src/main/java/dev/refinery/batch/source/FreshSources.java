package dev.refinery.batch.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.refinery.job.kafka.Gap;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.kafka.TopicInspector;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.RawLayer;
import dev.refinery.job.raw.RawSchemas;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.job.trust.TrustDecision;
import dev.refinery.job.trust.TrustedRows;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Advice;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.rows.Reshape;
import dev.refinery.schemas.fields.Traits;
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
 * They are trusted as far as a job that starts over would trust them.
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
              project.only(hasTopic, table -> false),
              lake,
              kafka,
              false,
              false,
              ProgressListener.NONE);
      requireNoGaps(scan.halting());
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

  /** The first run creates a topic. One that has gone since is for the scan to report. */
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

  /** {@code advice} hears of it when more than the new records must be read. */
  public SourceRows rows(StreamExecutionEnvironment env, SourcePlan plan, Consumer<Advice> advice) {
    TableSnapshot copy = recordsOf(plan.source()).copy();
    // Before its first run, a source's raw table is like the copy's, but empty.
    TableSnapshot raw =
        raw(plan.source()).orElse(new TableSnapshot(copy.name(), copy.table(), null));
    return new TrustedSource(
        new TrustDecision(lake, project, plan, raw),
        plan,
        scan,
        trusted -> batch(env, plan, trusted),
        advice);
  }

  private BatchSource batch(StreamExecutionEnvironment env, SourcePlan plan, TrustedRows trusted) {
    NewRecords added = recordsOf(plan.source());
    return new BatchSource(
        env,
        plan,
        trusted,
        new BatchSource.Unarchived(
            added.copy().scan(env), added.schemas(), scan.end().of(plan.name())));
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
