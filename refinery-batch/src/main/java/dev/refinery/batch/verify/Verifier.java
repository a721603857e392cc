package dev.refinery.batch.verify;

import static java.util.Objects.requireNonNull;

import dev.refinery.consumers.ConsumerPlan;
import dev.refinery.consumers.PublishedTables;
import dev.refinery.job.plan.HistoryPlan;
import dev.refinery.job.plan.PhaseOnePlan;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.Rejects;
import dev.refinery.job.raw.SchemaCorrections;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.workspace.ProjectPlanner;
import dev.refinery.workspace.VersionViews;
import dev.refinery.workspace.Workspace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.flink.FlinkSchemaUtil;

/**
 * Checks the last commit of every job. Sources are compared with what the raw layer gives, and each
 * derived table with its SQL over the stored tables that it reads; if all agree, all follow from
 * the raw layer.
 */
public final class Verifier {
  private static final List<String> POSITION =
      List.of(PositionColumns.PARTITION, PositionColumns.OFFSET);

  private final Workspace workspace;
  private final Project project;
  private final UserFunctions functions;
  private final Lake lake;
  private final Reconciliation reconciliation;
  private final Map<TableName, TableSnapshot> opened = new HashMap<>();
  private final List<Comparison> comparisons = new ArrayList<>();
  private final List<Verdict> verdicts = new ArrayList<>();
  private final List<Verdict> deliveries = new ArrayList<>();
  private final TopicChecks topics = new TopicChecks();
  private long storedRows;

  public Verifier(Workspace workspace, UserFunctions functions, Lake lake) {
    this.functions = functions;
    this.workspace = workspace;
    this.lake = lake;
    reconciliation = new Reconciliation(workspace, lake);
    project = workspace.project();
  }

  public List<Verdict> verify(ProgressListener listener) throws Exception {
    Commit commit =
        CommitLog.last(lake, TableName.commits(project.name()))
            .orElseThrow(
                () ->
                    RefineryException.failed(
                        "Nothing has been committed yet. Start with: refinery run"));
    ProjectPlanner.Plans plans = new ProjectPlanner(functions, lake).planAsStored(project);
    addPhaseOne(plans.phaseOne(), commit);
    topics.add("phase 1", PublishedTables.ofPhaseOne(project, plans.phaseOne().keys()), commit);
    plans.consumers().forEach(this::addConsumer);
    Stream.concat(
            Stream.of(VersionViews.of(lake, plans.phaseOne())),
            plans.consumers().stream().map(plan -> VersionViews.of(lake, plan)))
        .flatMap(views -> views.outdated().stream())
        .forEach(view -> verdicts.add(outOfDate(view)));
    if (!comparisons.isEmpty()) {
      Map<String, Object> checksums =
          VerifyJob.run(
              new BatchJob(workspace, functions),
              comparisons,
              commit.offsets().records() + storedRows,
              listener);
      verdicts.addAll(reconciliation.verdicts(checksums));
      for (Comparison comparison : comparisons) {
        verdicts.add(comparison.verdict(checksums, () -> new BatchJob(workspace, functions)));
      }
    }
    verdicts.addAll(deliveries);
    verdicts.addAll(topics.verdicts(workspace, lake));
    return verdicts;
  }

  private void addPhaseOne(PhaseOnePlan plan, Commit commit) {
    Map<TableName, TableSnapshot> inputs = new HashMap<>();
    Function<TableName, TableSnapshot> asOf = tablesOf(commit);
    List<Function<BatchJob, DataStream<RowData>>> rejects = new ArrayList<>();
    for (SourcePlan source : plan.sources()) {
      TableName rawName = TableName.raw(project.name(), source.name());
      if (!commit.has(rawName)
          || SchemaCorrections.arePending(lake, project.name(), source.source())) {
        verdicts.add(outOfDate(rawName));
        continue;
      }
      Reconciliation.Entry entry = reconciliation.add(source, commit, asOf);
      rejects.add(batchJob -> entry.countRejects(batchJob.source(source, asOf).rejects()));
      if (source.waiting() == null) {
        RowKey key = source.source().keyed() ? source.key() : RowKey.of(source.columns(), POSITION);
        stored(phaseOne(source.name()), source.columns(), commit)
            .ifPresent(
                table -> {
                  inputs.put(table.name(), table);
                  comparisons.add(
                      new Comparison(
                          table,
                          key,
                          batchJob -> entry.countRows(batchJob.source(source, asOf).rows())));
                });
      }
      HistoryPlan.of(source)
          .flatMap(history -> stored(phaseOne(history.name()), history.columns(), commit))
          .ifPresent(
              table -> {
                inputs.put(table.name(), table);
                comparisons.add(
                    new Comparison(
                        table, source.key(), batchJob -> batchJob.source(source, asOf).history()));
              });
    }
    boolean complete = true;
    for (TablePlan table : plan.tables().ready()) {
      complete &= addDerived(table, phaseOne(table.name()), commit, inputs);
    }
    if (complete || plan.tables().ruled().isEmpty()) {
      for (TablePlan table : plan.tables().ruled()) {
        rejects.add(batchJob -> Rejects.withNoPosition(batchJob.over(inputs).rejects(table)));
      }
      addAudit(
          TableName.rejects(project.name()),
          Rejects.COLUMNS,
          List.of("source", PositionColumns.PARTITION, PositionColumns.OFFSET),
          commit,
          rejects);
    }
    if (complete) {
      addOrphans(TableName.orphans(project.name()), plan.tables(), commit, inputs);
    }
  }

  private void addOrphans(
      TableName name, PlannedTables tables, Commit commit, Map<TableName, TableSnapshot> inputs) {
    for (Map.Entry<String, String> column : tables.linked().entries()) {
      TableSnapshot input = inputs.get(phaseOne(column.getKey()));
      if (input == null || input.columns().getFieldIndex(column.getValue()) < 0) {
        verdicts.add(outOfDate(name));
        return;
      }
    }
    addAudit(
        name,
        Integrity.ORPHAN_COLUMNS,
        Integrity.ORPHAN_KEY,
        commit,
        tables.links().isEmpty()
            ? List.of()
            : List.of(batchJob -> batchJob.over(inputs).orphans(tables)));
  }

  /** An audit table has the rows of all its parts, and need not be in the commit if it has none. */
  private void addAudit(
      TableName name,
      RowType columns,
      List<String> key,
      Commit commit,
      List<Function<BatchJob, DataStream<RowData>>> parts) {
    if (!parts.isEmpty() || commit.has(name)) {
      stored(name, columns, commit)
          .map(table -> Comparison.ofUnion(table, RowKey.of(columns, key), parts))
          .ifPresent(comparisons::add);
    }
  }

  private void addConsumer(ConsumerPlan plan) {
    if (plan.tables().ready().isEmpty()) {
      return;
    }
    Commit commit = CommitLog.last(lake, plan.log()).orElse(null);
    if (commit == null) {
      verdicts.add(outOfDate(plan.log()));
      return;
    }
    // A consumer may lag, so it is held to the snapshots that it has read.
    Map<TableName, TableSnapshot> inputs = new HashMap<>();
    for (TableName name : plan.reads().keySet()) {
      if (commit.has(name)) {
        TableSnapshot.inCommit(
                name,
                lake.load(name),
                commit.snapshot(name),
                requireNonNull(commit.upstreamCommit()))
            .ifPresent(table -> inputs.put(name, table));
      }
    }
    boolean complete = true;
    for (TablePlan table : plan.tables().ready()) {
      complete &= addDerived(table, plan.nameOf(table), commit, inputs);
    }
    if (complete) {
      List<Function<BatchJob, DataStream<RowData>>> rejects = new ArrayList<>();
      plan.tables().ruled().forEach(t -> rejects.add(batchJob -> batchJob.over(inputs).rejects(t)));
      addAudit(
          plan.rejects(), Integrity.REJECT_COLUMNS, List.of("source", "message"), commit, rejects);
      addOrphans(plan.orphans(), plan.tables(), commit, inputs);
    }
    topics.add(plan.name(), plan.publication(), commit);
    if (complete
        && plan.consumer().destinations().stream()
            .anyMatch(
                to ->
                    !(to instanceof DestinationSpec.Iceberg
                        || to instanceof DestinationSpec.Kafka))) {
      deliveries.addAll(
          Verdict.of(
              plan.delivery(), lake, commit, plan.name() + ": its destinations equal its tables"));
    }
  }

  /** Opens each table once, so that every check sees the same snapshot of it. */
  private Function<TableName, TableSnapshot> tablesOf(Commit commit) {
    return name ->
        opened.computeIfAbsent(name, unused -> TableSnapshot.asOf(lake, name, Optional.of(commit)));
  }

  /** Also adds the table to {@code inputs}, under the bare name by which later SQL reads it. */
  private boolean addDerived(
      TablePlan plan, TableName name, Commit commit, Map<TableName, TableSnapshot> inputs) {
    TableSnapshot table = stored(name, plan.columns(), commit).orElse(null);
    if (table == null) {
      return false;
    }
    inputs.put(phaseOne(plan.name()), table);
    if (!canRead(plan, inputs)) {
      verdicts.add(outOfDate(name));
      return false;
    }
    List<String> key =
        plan.definition().key().isEmpty()
            ? plan.columns().getFieldNames()
            : plan.definition().key();
    comparisons.add(
        new Comparison(
            table,
            RowKey.of(plan.columns(), key),
            batchJob -> batchJob.over(inputs).evaluate(plan)));
    return true;
  }

  private boolean canRead(TablePlan plan, Map<TableName, TableSnapshot> inputs) {
    for (Map.Entry<String, RowType> read : plan.reads().entrySet()) {
      TableSnapshot input = inputs.get(phaseOne(read.getKey()));
      if (input == null
          || !offers(
              input, plan.fixed().visible(read.getKey(), input.columns()), read.getValue())) {
        return false;
      }
    }
    return true;
  }

  private Optional<TableSnapshot> stored(TableName name, RowType columns, Commit commit) {
    Optional<TableSnapshot> table;
    try {
      table =
          Optional.of(name)
              .filter(commit::has)
              .map(tablesOf(commit))
              .filter(
                  found ->
                      found.columns().getFieldNames().equals(columns.getFieldNames())
                          && has(found.columns(), columns));
    } catch (NoSuchTableException dropped) {
      table = Optional.empty();
    }
    if (table.isEmpty()) {
      verdicts.add(outOfDate(name));
    } else {
      storedRows += commit.rows(name);
    }
    return table;
  }

  /** SQL sees a table's fixed columns, and a version of it sees them all. */
  private static boolean offers(TableSnapshot table, RowType fixed, RowType read) {
    return read.getFields().stream()
        .map(field -> new RowType(List.of(field)))
        .allMatch(column -> has(fixed, column) || has(table.columns(), column));
  }

  /** Compares as Iceberg's types, of which Flink has several spellings. */
  private static boolean has(RowType stored, RowType columns) {
    return stored
        .getFields()
        .containsAll(FlinkSchemaUtil.convert(Layout.unpartitioned(columns).schema()).getFields());
  }

  private TableName phaseOne(String table) {
    return TableName.phaseOne(project.name(), table);
  }

  private static Verdict outOfDate(TableName name) {
    return new Verdict(
        false,
        name + ": not built from the project as it is now. Bring it up to date with: refinery run");
  }
}
