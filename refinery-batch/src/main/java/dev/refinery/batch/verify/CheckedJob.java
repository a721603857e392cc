package dev.refinery.batch.verify;

import static java.util.Objects.requireNonNull;

import dev.refinery.batch.BatchEvaluator;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.job.raw.SchemaCorrections;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.PositionColumns;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.graph.TableNode;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.TablePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.flink.FlinkSchemaUtil;

/**
 * One job's tables as its last commit left them, each beside what batch gives for it. A derived
 * table is held to its SQL over the stored tables that it reads.
 */
final class CheckedJob {
  private final Lake lake;
  private final TableGraph graph;
  private final Commit commit;
  private final Map<TableName, Optional<TableSnapshot>> opened = new HashMap<>();

  /** By the names that SQL reads them by. */
  private final Map<String, TableSnapshot> inputs = new HashMap<>();

  private final Map<String, Reconciliation.Entry> sources = new LinkedHashMap<>();
  private final List<Comparison> comparisons = new ArrayList<>();
  private final List<TableName> outdated = new ArrayList<>();

  private boolean complete = true;

  /** {@code plans} are those of the graph's sources. */
  CheckedJob(
      Lake lake,
      TableGraph graph,
      Commit commit,
      List<SourcePlan> plans,
      Reconciliation reconciliation) {
    this.lake = lake;
    this.graph = graph;
    this.commit = commit;
    for (SourcePlan source : plans) {
      TableName raw = TableName.raw(graph.project(), source.name());
      if (open(raw).isEmpty()
          || SchemaCorrections.arePending(lake, graph.project(), source.source())) {
        outdated.add(raw);
      } else {
        // Of a paused source, only the raw table is checked.
        Reconciliation.Entry entry = reconciliation.add(source, commit, this::open);
        if (!commit.pauses(TableName.phaseOne(graph.project(), source.name()))) {
          sources.put(source.name(), entry);
        }
      }
    }

    graph.tables().forEach(this::add);
    addRejects(graph.rejects());
    if (complete && !commit.pauses(graph.orphans().name())) {
      addOrphans(graph.orphans());
    }
  }

  List<Comparison> comparisons() {
    return comparisons;
  }

  /** The tables that were not built from the project as it is now. */
  List<TableName> outdated() {
    return outdated;
  }

  /** Whether every derived table that is not paused can be compared. */
  boolean isComplete() {
    return complete;
  }

  long storedRows() {
    return comparisons.stream().mapToLong(it -> commit.rows(it.stored().name())).sum();
  }

  BatchEvaluator evaluator(StreamExecutionEnvironment env) {
    return new BatchEvaluator(
        env,
        graph.project(),
        graph.functions(),
        graph.tables(),
        name -> requireNonNull(sources.get(name)).counted(env),
        inputs,
        commit.date());
  }

  private void add(TableNode node) {
    TableName name = node.name();
    if (node instanceof TableNode.Upstream && commit.has(name)) {
      // A consumer may lag, so it is held to the snapshots that it has read.
      TableSnapshot.inCommit(
              name, lake.load(name), commit.snapshot(name), requireNonNull(commit.upstreamCommit()))
          .ifPresent(table -> inputs.put(name.name(), table));
    } else if (node instanceof TableNode.Current table) {
      addOfSource(table, table.source());
    } else if (node instanceof TableNode.History table) {
      addOfSource(table, table.source());
    } else if (node instanceof TableNode.Derived table && !commit.pauses(name)) {
      complete &= addDerived(table);
    }
  }

  private void addOfSource(TableNode.Written node, String source) {
    Reconciliation.Entry entry = sources.get(source);
    if (entry != null) {
      stored(node)
          .ifPresent(
              table -> {
                inputs.put(node.name().name(), table);
                compare(node, table, entry.key());
              });
    }
  }

  private boolean addDerived(TableNode.Derived node) {
    TableSnapshot table = stored(node).orElse(null);
    if (table == null) {
      return false;
    }
    inputs.put(node.name().name(), table);
    if (!canRead(node.plan())) {
      outdated.add(node.name());
      return false;
    }
    List<String> key = node.plan().definition().key();
    compare(
        node,
        table,
        RowKey.of(node.columns(), key.isEmpty() ? node.columns().getFieldNames() : key));
    return true;
  }

  private void addRejects(TableNode.Rejected all) {
    if (!complete && !all.ruled().isEmpty()) {
      return;
    }
    Set<String> paused =
        Stream.concat(
                all.ruled().stream().map(TableNode::name),
                all.sources().stream().map(source -> TableName.phaseOne(graph.project(), source)))
            .filter(commit::pauses)
            .map(TableName::name)
            .collect(Collectors.toSet());
    TableNode.Rejected node =
        new TableNode.Rejected(
            all.name(),
            all.layout(),
            List.copyOf(sources.keySet()),
            all.ruled().stream().filter(table -> !commit.pauses(table.name())).toList(),
            all.wanted());
    RowKey key =
        RowKey.of(
            node.columns(),
            all.sources().isEmpty()
                ? List.of("source", "message")
                : List.of("source", PositionColumns.PARTITION, PositionColumns.OFFSET));
    if (paused.isEmpty()) {
      addAudit(node, !sources.isEmpty() || !all.ruled().isEmpty(), key);
      return;
    }
    // What is said of a paused table's rows is taken as it is.
    stored(node)
        .ifPresent(
            table ->
                comparisons.add(
                    new Comparison(
                        table,
                        key,
                        batch -> {
                          DataStream<RowData> expected = batch.evaluator(this).evaluate(node);
                          return expected.union(
                              table
                                  .scan(batch.env())
                                  .filter(row -> paused.contains(row.getString(0).toString()))
                                  .map(row -> row, expected.getType()));
                        })));
  }

  private void addOrphans(TableNode.Orphans node) {
    for (Map.Entry<String, String> column : Link.columnsOf(node.links()).entries()) {
      TableSnapshot input = inputs.get(column.getKey());
      if (input == null || input.columns().getFieldIndex(column.getValue()) < 0) {
        outdated.add(node.name());
        return;
      }
    }
    addAudit(node, !node.links().isEmpty(), RowKey.of(node.columns(), Integrity.ORPHAN_KEY));
  }

  /** An audit table that nothing fills need not be in the commit. */
  private void addAudit(TableNode.Written node, boolean filled, RowKey key) {
    if (filled || commit.has(node.name())) {
      stored(node).ifPresent(table -> compare(node, table, key));
    }
  }

  private void compare(TableNode.Written node, TableSnapshot table, RowKey key) {
    comparisons.add(new Comparison(table, key, batch -> batch.evaluator(this).evaluate(node)));
  }

  /** Opens each table once, so that every check sees the same snapshot of it. */
  private Optional<TableSnapshot> open(TableName name) {
    return opened.computeIfAbsent(
        name,
        unused -> {
          try {
            return Optional.of(name)
                .filter(commit::has)
                .map(it -> TableSnapshot.asOf(lake, it, Optional.of(commit)));
          } catch (NoSuchTableException dropped) {
            return Optional.empty();
          }
        });
  }

  private Optional<TableSnapshot> stored(TableNode.Written node) {
    RowType columns = node.columns();
    Optional<TableSnapshot> table =
        open(node.name())
            .filter(
                it ->
                    it.columns().getFieldNames().equals(columns.getFieldNames())
                        && has(it.columns(), columns));
    if (table.isEmpty()) {
      outdated.add(node.name());
    }
    return table;
  }

  private boolean canRead(TablePlan plan) {
    for (Map.Entry<String, RowType> read : plan.reads().entrySet()) {
      TableSnapshot input = inputs.get(read.getKey());
      if (input == null
          || !offers(
              input, plan.fixed().visible(read.getKey(), input.columns()), read.getValue())) {
        return false;
      }
    }
    return true;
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
}
