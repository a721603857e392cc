package dev.refinery.batch.diff;

import static java.util.Objects.requireNonNull;

import dev.refinery.batch.BatchEvaluator;
import dev.refinery.job.plan.SourcePlan;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.lake.log.CommitLog;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.runtime.graph.TableGraph;
import dev.refinery.runtime.graph.TableNode;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * One job's tables as the project now defines them, of which only those that an edit reaches are
 * worked out.
 */
final class EditedJob {
  final TableGraph graph;
  private final Lake lake;
  private final Optional<Commit> last;
  private final @Nullable EditedJob upstream;

  /** By their names in SQL. */
  private final Map<String, TableNode> reached = new LinkedHashMap<>();

  private @Nullable BatchEvaluator evaluator;
  private final Set<String> given = new HashSet<>();

  /** {@code upstream} is phase 1, for a consumer. */
  EditedJob(
      TableGraph graph,
      Lake lake,
      List<SourcePlan> sources,
      @Nullable EditedJob upstream,
      LocalDate today) {
    this.graph = graph;
    this.lake = lake;
    this.upstream = upstream;
    last = CommitLog.last(lake, graph.log());
    Set<String> edited =
        sources.stream().filter(this::isEdited).map(SourcePlan::name).collect(Collectors.toSet());
    reach(node -> isEdited(node, edited, today));
    if (upstream != null
        && reached.values().stream().anyMatch(TableNode.Written.class::isInstance)) {
      // Its other tables must be of the same commit as what is worked out.
      reach(
          node ->
              node instanceof TableNode.Upstream
                  && !snapshotIn(last, node).equals(snapshotIn(upstream.last, node)));
    }
  }

  private void reach(Predicate<TableNode> edited) {
    for (TableNode node : graph.tables()) {
      if (node.reads().stream().anyMatch(reached::containsKey) || edited.test(node)) {
        reached.put(node.name().name(), node);
      }
    }
  }

  private static Optional<Long> snapshotIn(Optional<Commit> commit, TableNode table) {
    return commit.map(it -> it.snapshots().get(table.name().toString()));
  }

  private boolean isEdited(SourcePlan source) {
    TableName name = TableName.phaseOne(graph.project(), source.name());
    // Of a paused one, only a rule's on_fail may differ, which its table does not record.
    return source.waiting() == null
        && (last.filter(commit -> commit.pauses(name)).isPresent()
            || stored(name)
                .filter(
                    rows ->
                        source.isDefinitionOf(rows.table())
                            && source.decodesAs(rows.table())
                            && source.layout().hasSet(rows.table()))
                .isEmpty());
  }

  private boolean isEdited(TableNode node, Set<String> sources, LocalDate today) {
    if (node instanceof TableNode.Upstream) {
      return requireNonNull(upstream).reached.containsKey(node.name().name());
    } else if (node instanceof TableNode.Derived table) {
      return stored(table.name())
              .flatMap(rows -> TableProperty.PLAN.in(rows.table().properties()))
              .filter(table.plan().digest()::equals)
              .isEmpty()
          || (table.followsDate() && !last.orElseThrow().date().equals(today));
    }
    return sources.contains(
            node instanceof TableNode.History history
                ? history.source()
                : ((TableNode.Current) node).source())
        || stored(node.name()).isEmpty();
  }

  /** Those that may differ, each after the ones that it reads. */
  List<TableNode.Written> reached() {
    return graph.written().stream()
        .filter(table -> table.equals(reached.get(table.name().name())))
        .toList();
  }

  /** The part of the rejects that comes from those. */
  TableNode.Rejected rejects() {
    TableNode.Rejected all = graph.rejects();
    return new TableNode.Rejected(
        all.name(),
        all.layout(),
        all.sources().stream().filter(reached::containsKey).toList(),
        all.ruled().stream().filter(table -> reached.containsKey(table.name().name())).toList(),
        all.wanted());
  }

  /** A table as the job's last commit left it, if that has it. */
  Optional<TableSnapshot> stored(TableName table) {
    return last.filter(commit -> commit.has(table) && lake.find(table).isPresent())
        .map(commit -> TableSnapshot.asOf(lake, table, last));
  }

  /**
   * What keeps a table from taking the rows that are worked out for it: a paused one that it reads.
   */
  Optional<String> pauseBefore(TableNode table) {
    return inputsOf(table).stream()
        .filter(input -> !reached.containsKey(input.name().name()))
        .flatMap(
            input ->
                ownerOf(input)
                    .last
                    .map(commit -> commit.paused().get(input.name().toString()))
                    .map(pause -> pause.describe(input.name().toString()))
                    .stream())
        .findFirst();
  }

  private EditedJob ownerOf(TableNode table) {
    return table instanceof TableNode.Upstream ? requireNonNull(upstream) : this;
  }

  private List<TableNode> inputsOf(TableNode table) {
    return graph.tables().stream()
        .filter(input -> table.reads().contains(input.name().name()))
        .toList();
  }

  /** The rows that a table would have. */
  DataStream<RowData> evaluate(TableNode.Written table, Preview.Batch batch) {
    if (evaluator == null) {
      Map<String, TableSnapshot> inputs = new HashMap<>();
      for (TableNode node : graph.tables()) {
        if (!ownerOf(node).reached.containsKey(node.name().name())) {
          ownerOf(node).stored(node.name()).ifPresent(rows -> inputs.put(node.name().name(), rows));
        }
      }
      evaluator =
          new BatchEvaluator(
              batch.env(),
              graph.project(),
              graph.functions(),
              graph.tables(),
              batch.sources(),
              inputs,
              batch.today());
      evaluator.requireOneRowForEachKey();
    }
    giveInputs(table, evaluator, batch);
    return evaluator.evaluate(table);
  }

  /** Works out the tables of phase 1 that it needs, and no others. */
  private void giveInputs(TableNode table, BatchEvaluator own, Preview.Batch batch) {
    for (TableNode input : inputsOf(table)) {
      String name = input.name().name();
      if (reached.containsKey(name) && given.add(name)) {
        if (input instanceof TableNode.Upstream
            && ownerOf(input).reached.get(name) instanceof TableNode.Written edited) {
          own.give(name, ownerOf(input).evaluate(edited, batch));
        }
        giveInputs(input, own, batch);
      }
    }
  }
}
