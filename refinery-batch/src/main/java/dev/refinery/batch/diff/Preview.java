package dev.refinery.batch.diff;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.refinery.batch.query.FreshTables;
import dev.refinery.batch.query.KeyedTable;
import dev.refinery.batch.source.BatchSource;
import dev.refinery.batch.source.SourceRows;
import dev.refinery.batch.source.TrustedSource;
import dev.refinery.job.plan.RecordedColumns;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.scan.SchemaScan;
import dev.refinery.job.trust.TrustDecision;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.Counts;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.workspace.FlinkSettings;
import dev.refinery.workspace.ProjectGraph;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.RunListener;
import dev.refinery.workspace.Workspace;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;

/** Works the edited project out over the last commit. It writes nothing, and needs no broker. */
public final class Preview {
  /**
   * What the next run would change, were no record to come.
   *
   * @param notes on the tables that cannot be previewed, or would not take their rows yet
   */
  public record Result(long commit, List<TableDiff> tables, List<String> notes) {}

  /** The one job in which all is worked out. */
  record Batch(
      StreamExecutionEnvironment env, Function<String, SourceRows> sources, LocalDate today) {}

  private final Workspace workspace;
  private final UserFunctions functions;
  private final Lake lake;
  private final int samples;
  private final List<TableComparison> comparisons = new ArrayList<>();

  /** It gives up to {@code samples} rows of each kind for a table. */
  public Preview(Workspace workspace, UserFunctions functions, Lake lake, int samples) {
    this.workspace = workspace;
    this.functions = functions;
    this.lake = FreshTables.freeze(lake, workspace.project().name());
    this.samples = samples;
  }

  /** Of the named tables, or with none of all. */
  public Result of(List<String> names, RunListener listener) throws Exception {
    Project project = RecordedColumns.withDatabaseKeys(lake, workspace.project());
    Commit last =
        CommitLog.last(lake, TableName.commits(project.name()))
            .orElseThrow(
                () ->
                    RefineryException.failed(
                        "Nothing has been committed yet, so there is nothing to compare with. Start"
                            + " with: refinery run"));
    Set<TableName> named =
        names.stream()
            .map(name -> KeyedTable.named(name, project, lake).name())
            .collect(Collectors.toSet());
    Predicate<TableName> wanted = table -> names.isEmpty() || named.contains(table);
    SchemaScan scan = SchemaScan.archived(project, lake);
    ProjectGraph plans =
        new ProjectPlanner(functions, lake).plan(project, scan.columns(), scan.traits());
    StreamExecutionEnvironment env = FlinkSettings.batchEnvironment(workspace, functions);
    Batch batch =
        new Batch(
            env,
            source -> archived(env, plans.phaseOne().source(source), scan, listener),
            workspace.today());
    EditedJob phaseOne =
        new EditedJob(
            plans.phaseOne().graph(), lake, plans.phaseOne().sources(), null, batch.today);
    List<EditedJob> jobs = Lists.newArrayList(phaseOne);
    plans
        .consumers()
        .forEach(
            consumer ->
                jobs.add(new EditedJob(consumer.graph(), lake, List.of(), phaseOne, batch.today)));
    Map<TableName, KeyedTable> keys = Maps.uniqueIndex(KeyedTable.all(project), KeyedTable::name);
    List<String> notes = new ArrayList<>();
    for (EditedJob job : jobs) {
      for (Waiting waiting : job.graph.waiting()) {
        TableName table = new TableName(job.graph.namespace(), waiting.table());
        if (wanted.test(table)) {
          notes.add(table + " waits for " + waiting.reason());
        }
      }
      for (TableNode.Written table :
          Iterables.filter(job.reached(), each -> wanted.test(each.name()))) {
        job.pauseBefore(table)
            .ifPresent(pause -> notes.add(table.name() + " would wait: " + pause));
        compare(job, table, requireNonNull(keys.get(table.name())).key(), batch, rows -> rows);
      }
      if (names.isEmpty()) {
        compareRejects(job, batch);
      }
    }
    if (comparisons.isEmpty()) {
      return new Result(last.id(), List.of(), notes);
    }
    listener.activity("Working out " + Counts.of(comparisons.size(), "table"));
    Map<String, Object> found = env.execute("Diff").getAllAccumulatorResults();
    return new Result(
        last.id(),
        comparisons.stream().map(each -> each.result(found)).filter(TableDiff::differs).toList(),
        notes);
  }

  private SourceRows archived(
      StreamExecutionEnvironment env, SourcePlan source, SchemaScan scan, RunListener listener) {
    String project = workspace.project().name();
    TableSnapshot raw =
        TableSnapshot.find(lake, TableName.raw(project, source.name()))
            .orElseThrow(
                () ->
                    RefineryException.failed(
                        "The source %s is new, and its records are not in the lake yet. Take them in first, with: refinery run"
                            .formatted(source.name())));
    return new TrustedSource(
        new TrustDecision(lake, project, source, raw),
        source,
        scan,
        trusted -> new BatchSource(env, source, trusted),
        listener::advise);
  }

  private void compareRejects(EditedJob job, Batch batch) {
    TableNode.Rejected rejects = job.rejects();
    Set<String> from =
        job.reached().stream().map(table -> table.name().name()).collect(Collectors.toSet());
    boolean hasAny =
        job.stored(rejects.name()).filter(stored -> !stored.files().isEmpty()).isPresent();
    if (!from.isEmpty() && (hasAny || !rejects.sources().isEmpty() || !rejects.ruled().isEmpty())) {
      compare(
          job,
          rejects,
          List.of(),
          batch,
          rows -> rows.filter(row -> from.contains(row.getString(0).toString())));
    }
  }

  private void compare(
      EditedJob job,
      TableNode.Written table,
      List<String> key,
      Batch batch,
      UnaryOperator<DataStream<RowData>> part) {
    Optional<TableSnapshot> stored = job.stored(table.name());
    TableComparison comparison =
        new TableComparison(
            table.name(),
            stored.map(TableSnapshot::columns).orElse(null),
            table.columns(),
            key,
            samples);
    comparison.attach(
        stored.map(rows -> part.apply(rows.scan(batch.env))), job.evaluate(table, batch));
    comparisons.add(comparison);
  }
}
