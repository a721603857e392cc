package dev.refinery.batch.query;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.batch.BatchEvaluator;
import dev.refinery.batch.source.FreshSources;
import dev.refinery.batch.source.SourceRows;
import dev.refinery.batch.sql.BatchSql;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.job.plan.PhaseOnePlan;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.lake.Stamp;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.View;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.KafkaSession;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables that a query needs, as the next run would leave them. Sources take in Kafka's new
 * records, and derived tables are worked out from those, all within the query's own job.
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
  private final LocalDate today;
  private final Set<TableName> queried;
  private final Map<TableName, DataStream<RowData>> fresh = new LinkedHashMap<>();
  private final Map<TableName, String> withheld = new LinkedHashMap<>();
  private final List<View> views = new ArrayList<>();

  /** Not the project's own scratch folder, which a run empties. */
  private final Path scratch;

  private final Thread cleanUp;

  private record Reading(Lake frozen, FreshSources sources) {}

  /** {@code queried} are the tables that the query names. */
  public FreshTables(
      Workspace workspace, UserFunctions functions, RunListener listener, Set<TableName> queried)
      throws IOException {
    this.workspace = workspace;
    this.functions = functions;
    this.listener = listener;
    this.queried = queried;
    env = FlinkSettings.batchEnvironment(workspace, functions);
    name = workspace.project().name();
    today = workspace.today();
    scratch = Files.createTempDirectory("refinery-fresh");
    cleanUp = new Thread(() -> FileUtils.deleteDirectoryQuietly(scratch.toFile()));
    Runtime.getRuntime().addShutdownHook(cleanUp);
  }

  /** Reads Kafka, and returns SQL for the query. */
  public BatchSql sql(Lake lake) {
    NeededTables needed =
        NeededTables.of(RecordedColumns.withDatabaseKeys(lake, workspace.project()), queried);
    Project project = needed.project();
    Reading reading = KafkaSession.read(workspace, kafka -> read(project, lake, kafka));
    FreshSources sources = reading.sources();
    ProjectGraph plans =
        new ProjectPlanner(functions, reading.frozen())
            .plan(project, sources.columns(), sources.traits());
    PhaseOnePlan phaseOne = plans.phaseOne();
    for (Source source : project.sources()) {
      TableName raw = TableName.raw(name, source.name());
      if (queried.contains(raw)) {
        fresh.put(raw, sources.rawRows(env, source));
      }
    }
    for (TableGraph job : plans.jobs()) {
      add(job, source -> sources.rows(env, phaseOne.source(source), listener::advise), needed);
    }

    List<TableSnapshot> others =
        StoredTables.last(workspace.project(), reading.frozen(), today).tables().stream()
            .filter(
                table -> !fresh.containsKey(table.name()) && !withheld.containsKey(table.name()))
            .toList();
    BatchSql sql = new StoredTables(others, withheld, Map.of(), today).sql(env, project, functions);
    fresh.forEach((table, rows) -> sql.provide(table.namespace(), table.name(), rows));
    views.forEach(sql::offer);
    return sql;
  }

  private Reading read(Project project, Lake lake, KafkaAccess kafka) {
    Lake frozen = freeze(lake, name);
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
  public static Lake freeze(Lake lake, String name) {
    for (int attempt = 1; ; attempt++) {
      Lake frozen = lake.frozen();
      long last = lastCommitId(frozen, name);
      long newest =
          Stream.of(TableName.rawNamespace(name), name)
              .flatMap(namespace -> frozen.list(namespace).stream())
              .flatMap(table -> Stamp.newest(frozen.load(table)).stream())
              .mapToLong(Stamp::commit)
              .max()
              .orElse(0);
      frozen.list(TableName.auditNamespace(name)).forEach(frozen::load);
      long next = lastCommitId(lake, name);
      if (Math.max(newest, next) <= last || attempt == FREEZES_MAX) {
        return frozen;
      }
      Uninterruptibles.sleepUninterruptibly(FREEZE_PAUSE);
    }
  }

  private static long lastCommitId(Lake lake, String name) {
    return CommitLog.last(lake, TableName.commits(name)).map(Commit::id).orElse(0L);
  }

  private void add(TableGraph job, Function<String, SourceRows> sources, NeededTables needed) {
    BatchEvaluator batch =
        new BatchEvaluator(env, name, functions, job.tables(), sources, Map.of(), today);
    batch.requireOneRowForEachKey();
    job.upstream()
        .keySet()
        .forEach(table -> batch.give(table.name(), requireNonNull(fresh.get(table))));
    for (TableNode.Written table : job.written()) {
      if (needed.needs(table)) {
        fresh.put(table.name(), batch.evaluate(table));
      }
    }
    job.versions().forEach(version -> views.add(version.view(job.namespace())));
    for (Waiting waiting : job.waiting()) {
      TableName table = new TableName(job.namespace(), waiting.table());
      withheld.put(table, table + " waits for " + waiting.reason());
    }
  }

  @Override
  public void close() {
    FileUtils.deleteDirectoryQuietly(scratch.toFile());
    ShutdownHookUtil.removeShutdownHook(cleanUp, getClass().getSimpleName(), LOG);
  }
}
