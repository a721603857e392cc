package dev.refinery.sql;

import com.google.common.collect.Streams;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Problem;
import dev.refinery.model.Problems;
import dev.refinery.model.Reference;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Rule;
import dev.refinery.rows.RowKey;
import dev.refinery.sql.plan.CompiledRule;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.TableChecks;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.KeyColumns;
import dev.refinery.sql.schema.Waiting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

/** Finds the columns that rules and references name, and checks their types. */
final class IntegrityPlanner {
  private final SqlPlanner planner;
  private final Function<String, Optional<Input>> inputs;
  private final Map<String, Waiting> waiting;
  private final Problems problems;

  /** Something that the plan needs has not come yet. */
  static final class NotYet extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final Waiting waiting;

    NotYet(Waiting waiting) {
      this.waiting = waiting;
    }
  }

  /** Both {@code inputs} and {@code waiting} grow as the planner goes on. */
  IntegrityPlanner(
      SqlPlanner planner,
      Function<String, Optional<Input>> inputs,
      Map<String, Waiting> waiting,
      Problems problems) {
    this.problems = problems;
    this.planner = planner;
    this.inputs = inputs;
    this.waiting = waiting;
  }

  /**
   * The parents for which the table holds rows must have been planned.
   *
   * @param mayGrow whether a missing column could yet come, with no change to the table's SQL
   */
  TableChecks checks(DerivedTable table, RowType columns, boolean mayGrow) {
    String name = table.name();
    Problems own = new Problems();
    List<CompiledRule> rules = new ArrayList<>();
    for (Rule rule : table.rules()) {
      own.attempt(() -> compile(name, columns, rule, mayGrow)).ifPresent(rules::add);
    }
    List<Link> holds = new ArrayList<>();
    for (Reference reference : table.references()) {
      own.check(
          () -> {
            KeyColumns found = find(name, columns, reference, mayGrow);
            if (reference.hold()) {
              holds.add(link(name, columns, found, reference));
            }
          });
    }
    own.throwIfAny();
    return new TableChecks(holds, rules);
  }

  /** Throws the mistakes in the rules and references of a table that has no plan. */
  void check(DerivedTable table, RowType columns) {
    try {
      checks(table, columns, false);
    } catch (NotYet e) {
      // What it would wait for is told once it has a plan.
    }
  }

  private CompiledRule compile(String table, RowType columns, Rule rule, boolean mayGrow) {
    String what = "the rule " + rule.name();
    SqlPlanner.Condition condition = planner.condition(table, columns, what, rule.check());
    if (condition instanceof SqlPlanner.Condition.Waits unseen) {
      List<Problem> causes = unseen.waiting().causes();
      throw mayGrow || causes.isEmpty()
          ? new NotYet(unseen.waiting().overUnseen())
          : unselected(causes.get(0).place(), what + " of " + table, unseen.column(), columns);
    }
    return new CompiledRule(rule, ((SqlPlanner.Condition.Ready) condition).check());
  }

  /** Adds the columns that a table's holds read, as far as its fixed columns let it see them. */
  void addReads(TableChecks checks, FixedColumns fixed, Map<String, RowType> reads) {
    for (Link link : checks.holds()) {
      if (!link.key().isEmpty()) {
        RowType parent = inputs.apply(link.parent()).orElseThrow().columns();
        RowType key =
            new RowType(
                fixed.visible(link.parent(), parent).getFields().stream()
                    .filter(field -> link.key().topLevel().contains(field.getName()))
                    .toList());
        reads.putIfAbsent(link.parent(), key);
      }
    }
  }

  /**
   * Once all tables are planned. A reference that must wait goes to {@code waits}, and stops none.
   */
  List<Link> links(String table, List<Reference> references, Consumer<Waiting> waits) {
    Input child = inputs.apply(table).orElseThrow();
    List<Link> links = new ArrayList<>();
    for (Reference reference : references) {
      try {
        links.add(
            link(table, child.columns(), find(table, child.columns(), reference, true), reference));
      } catch (RefineryException e) {
        problems.add(e);
      } catch (NotYet e) {
        // A source that has had no record has no orphans either.
        if (!(child.inferred() && child.provisional())) {
          waits.accept(
              new Waiting(
                  reference.describe(table), e.waiting.reason(), false, e.waiting.causes()));
        }
      }
    }
    return links;
  }

  private static KeyColumns find(
      String child, RowType columns, Reference reference, boolean mayGrow) {
    List<List<String>> paths = new ArrayList<>();
    for (String name : reference.columns()) {
      Optional<List<String>> path = KeyColumns.find(columns, name);
      if (path.isEmpty()) {
        Place place = reference.place().of("columns").of(name);
        throw mayGrow
            ? new NotYet(Waiting.forColumn(child, place, name, Fields.paths(columns)).overUnseen())
            : unselected(place, reference.describe(child), name, columns);
      }
      paths.add(path.get());
    }
    return new KeyColumns(paths);
  }

  private Link link(String child, RowType columns, KeyColumns own, Reference reference) {
    Waiting waits = waiting.get(reference.parent());
    if (waits != null && waits.empty()) {
      return new Link(child, own, reference.parent(), KeyColumns.NONE);
    } else if (waits != null || problems.inDoubt(reference.describe(child))) {
      throw new NotYet(Waiting.forTable(child, reference.parent()));
    }
    Input parent =
        inputs
            .apply(reference.parent())
            .orElseThrow(
                () ->
                    RefineryException.invalid(
                        reference.place().of("to").of(reference.parent()),
                        reference.describe(child)
                            + " names a table that it may not read. Add it to the consumer's"
                            + " `reads`."));
    Optional<String> misfit = reference.misfit(child, parent.key().names());
    if (misfit.isPresent()) {
      throw RefineryException.invalid(reference.place(), misfit.get());
    }
    Streams.forEachPair(
        own.in(columns).stream(),
        parent.key().in(parent.columns()).stream(),
        (column, key) -> requireComparable(child, reference, column, key));
    return new Link(child, own, reference.parent(), parent.key());
  }

  private static void requireComparable(
      String child, Reference reference, RowKey.Part column, RowKey.Part key) {
    List<LogicalType> types = List.of(column.type(), key.type());
    boolean nested = types.stream().anyMatch(type -> !type.getChildren().isEmpty());
    if (nested
        || !(column.type().is(key.type().getTypeRoot())
            || types.stream().allMatch(type -> type.is(LogicalTypeFamily.NUMERIC)))) {
      throw RefineryException.invalid(
          reference.place(),
          "%s cannot compare \"%s\", which is %s, with the key \"%s\", which is %s. %s"
              .formatted(
                  reference.describe(child),
                  column.name(),
                  column.type().asSummaryString(),
                  key.name(),
                  key.type().asSummaryString(),
                  nested
                      ? "Name a struct's field as a.b, and UNNEST an array in a table."
                      : "Give them one type, with a pin under a source's `columns` or a CAST in"
                          + " SQL."));
    }
  }

  private static RefineryException unselected(
      Place place, String what, String column, RowType columns) {
    return RefineryException.invalid(
        List.of(Diagnosis.unselected(place, what, column, Fields.paths(columns))));
  }
}
