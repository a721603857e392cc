package dev.refinery.batch.query;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.batch.source.BatchSource;
import dev.refinery.batch.source.FreshSources;
import dev.refinery.batch.sql.BatchSql;
import dev.refinery.batch.sql.StoredSql;
import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.PhaseOnePlan;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Rejects;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.View;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.KafkaSession;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables that a query needs, as the next run would leave them. Sources take in Kafka's new
 * records, and derived tables are their batch twins over those, all within the query's own job.
 */
public final class FreshTables implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FreshTables.class);
  private static final int FREEZES_MAX = 10;
  private static final Duration FREEZE_PAUSE = Duration.ofMillis(100);

  private final Workspace workspace;
  private final UserFunctions functions;
  private final RunListener listener;
  private final StreamExecutionEnvironment env;
  private final String name;
  private final Set<String> words;
  private final Map<TableName, DataStream<RowData>> fresh = new LinkedHashMap<>();
  private final Map<TableName, String> withheld = new LinkedHashMap<>();
  private final List<View> views = new ArrayList<>();

  /** Not the project's own scratch folder, which a run empties. */
  private final Path scratch;

  private final Thread cleanUp;

  private record Reading(Lake frozen, FreshSources sources) {}

  /** {@code words} are the names in the query. */
  public FreshTables(
      Workspace workspace, UserFunctions functions, RunListener listener, Set<String> words)
      throws IOException {
    this.workspace = workspace;
    this.functions = functions;
    this.listener = listener;
    this.words = words;
    env = FlinkSettings.batchEnvironment(workspace, functions);
    name = workspace.project().name();
    scratch = Files.createTempDirectory("refinery-fresh");
    cleanUp = new Thread(() -> FileUtils.deleteDirectoryQuietly(scratch.toFile()));
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  /** Reads Kafka, and returns SQL for the query. */
  public BatchSql sql(Lake lake) {
    NeededTables needed =
        NeededTables.of(RecordedColumns.withDatabaseKeys(lake, workspace.project()), words);
    Project project = needed.project();
    Reading reading = KafkaSession.read(workspace, kafka -> read(project, lake, kafka));
    FreshSources sources = reading.sources();
    ProjectPlanner.Plans plans =
        new ProjectPlanner(functions, reading.frozen())
            .plan(project, sources.columns(), sources.traits());
    addPhaseOne(plans.phaseOne(), sources, needed);
    plans.consumers().forEach(this::addConsumer);

    List<TableSnapshot> others =
        StoredTables.last(workspace.project(), reading.frozen()).tables().stream()
            .filter(
                table -> !fresh.containsKey(table.name()) && !withheld.containsKey(table.name()))
            .toList();
    BatchSql sql = new StoredTables(others, withheld).sql(env, project, functions);
    fresh.forEach((table, rows) -> sql.provide(table.namespace(), table.name(), rows));
    views.forEach(sql::offer);
    return sql;
  }

  private Reading read(Project project, Lake lake, KafkaAccess kafka) {
    Lake frozen = freeze(lake);
    Path folder = scratch.resolve(UUID.randomUUID().toString());
    // The copies are read by their files' paths, so their catalog need not stay open.
    try (Lake copies = new LakeAddress(EmbeddedCatalog.properties(folder)).open()) {
      return new Reading(frozen, new FreshSources(project, frozen, kafka, copies));
    }
  }

  /**
   * The tables at one moment, if possible between two commits: within one, a source may have to be
   * read from its raw table. Raw tables are committed last, so they are loaded first.
   */
  private Lake freeze(Lake lake) {
    for (int attempt = 1; ; attempt++) {
      Lake frozen = lake.frozen();
      long last = lastCommitId(frozen);
      long newest =
          Stream.of(TableName.rawNamespace(name), name)
              .flatMap(namespace -> frozen.list(namespace).stream())
              .flatMap(table -> Stamp.newest(frozen.load(table)).stream())
              .mapToLong(Stamp::commit)
              .max()
              .orElse(0);
      frozen.list(TableName.auditNamespace(name)).forEach(frozen::load);
      long next = lastCommitId(lake);
      if (Math.max(newest, next) <= last || attempt == FREEZES_MAX) {
        return frozen;
      }
      Uninterruptibles.sleepUninterruptibly(FREEZE_PAUSE);
    }
  }

  private long lastCommitId(Lake lake) {
    return CommitLog.last(lake, TableName.commits(name)).map(Commit::id).orElse(0L);
  }

  private void addPhaseOne(PhaseOnePlan plan, FreshSources sources, NeededTables needed) {
    BatchSql sql = session();
    List<DataStream<RowData>> rejects = new ArrayList<>();
    for (SourcePlan source : plan.sources()) {
      TableName raw = TableName.raw(name, source.name());
      if (NeededTables.names(words, raw)) {
        fresh.put(raw, sources.rawRows(env, source.source()));
      }
      BatchSource batch = sources.batch(env, source, listener::notice);
      if (NeededTables.names(words, TableName.rejects(name))) {
        rejects.add(batch.rejects());
      }
      if (source.waiting() == null) {
        add(sql, TableName.phaseOne(name, source.name()), batch.rows());
      }
      HistoryPlan.of(source)
          .filter(history -> needed.uses(history.name()))
          .ifPresent(
              history ->
                  add(
                      sql,
                      TableName.phaseOne(name, history.name()),
                      sources.history(env, history)));
    }
    plan.tables()
        .ready()
        .forEach(table -> addDerived(sql, TableName.phaseOne(name, table.name()), table));
    plan.tables().versions().forEach(version -> views.add(version.view(name)));
    plan.waiting().forEach(waiting -> withhold(TableName.phaseOne(name, waiting.table()), waiting));
    if (NeededTables.names(words, TableName.rejects(name))) {
      plan.tables().ruled().forEach(it -> rejects.add(Rejects.withNoPosition(sql.rejects(it))));
      addAudit(TableName.rejects(name), Rejects.COLUMNS, rejects);
    }
    addOrphans(sql, TableName.orphans(name), plan.tables());
  }

  private void addConsumer(ConsumerPlan plan) {
    BatchSql sql = session();
    for (TableName input : plan.reads().keySet()) {
      sql.provide(name, input.name(), requireNonNull(fresh.get(input)));
    }
    plan.tables().ready().forEach(table -> addDerived(sql, plan.nameOf(table), table));
    String namespace = TableName.consumerNamespace(name, plan.name());
    plan.tables().versions().forEach(version -> views.add(version.view(namespace)));
    for (Waiting waiting : plan.tables().waiting()) {
      withhold(TableName.ofConsumer(name, plan.name(), waiting.table()), waiting);
    }
    if (NeededTables.names(words, plan.rejects())) {
      addAudit(
          plan.rejects(),
          Integrity.REJECT_COLUMNS,
          plan.tables().ruled().stream().map(sql::rejects).toList());
    }
    addOrphans(sql, plan.orphans(), plan.tables());
  }

  private void addOrphans(BatchSql sql, TableName table, PlannedTables tables) {
    if (NeededTables.names(words, table)) {
      addAudit(
          table,
          Integrity.ORPHAN_COLUMNS,
          tables.links().isEmpty() ? List.of() : List.of(sql.orphans(tables)));
    }
  }

  private void addAudit(TableName table, RowType columns, List<DataStream<RowData>> parts) {
    InternalTypeInfo<RowData> type = InternalTypeInfo.of(columns);
    DataStream<RowData> rows = env.fromSequence(0, 0).<RowData>flatMap((unused, out) -> {}, type);
    for (DataStream<RowData> part : parts) {
      rows = rows.union(part.map(row -> row, type));
    }
    fresh.put(table, rows);
  }

  private void addDerived(BatchSql sql, TableName table, TablePlan plan) {
    DataStream<RowData> rows =
        sql.evaluate(plan).map(row -> row, InternalTypeInfo.of(plan.columns()));
    List<String> key = plan.definition().key();
    add(sql, table, key.isEmpty() ? rows : oneForEach(RowKey.of(plan.columns(), key), table, rows));
  }

  /** The job would stop at a second row for a key, so there is no fresh table to show. */
  private static DataStream<RowData> oneForEach(
      RowKey key, TableName table, DataStream<RowData> rows) {
    return rows.keyBy(key, Packed.TYPE)
        .reduce(
            (first, second) -> {
              throw RefineryException.failed(
                  "With the new records, table %s has several rows for the key %s, so the next run will stop."
                      .formatted(table, key.describe(key.getKey(first))));
            });
  }

  /** Later SQL of the same job reads the table by its bare name. */
  private void add(BatchSql sql, TableName table, DataStream<RowData> rows) {
    fresh.put(table, rows);
    sql.provide(name, table.name(), rows);
  }

  private void withhold(TableName table, Waiting waiting) {
    withheld.put(table, table + " waits for " + waiting.reason());
  }

  private BatchSql session() {
    return StoredSql.over(env, workspace.project(), functions, List.of());
  }

  @Override
  public void close() {
    FileUtils.deleteDirectoryQuietly(scratch.toFile());
    ShutdownHookUtil.removeShutdownHook(cleanUp, getClass().getSimpleName(), LOG);
  }
}
