package dev.refinery.sql;

import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowFacts;
import dev.refinery.sql.algebra.WindowCall;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.FixedColumns;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;

/** What is worth knowing of a table that has no mistake. */
final class Notes {

  private Notes() {}

  /** {@code all} are the columns that its SQL would give over every field of its inputs. */
  static Optional<Advice> leftOut(TablePlan table, String commandName, RowType all) {
    return Optional.of(FixedColumns.leftOut(all, table.columns()))
        .filter(fields -> !fields.isEmpty())
        .map(
            fields ->
                AdviceCode.LEFT_OUT_FIELDS
                    .of(
                        "%s leaves out the newer fields %s. To take them in: refinery rebuild %s"
                            .formatted(table.name(), String.join(", ", fields), commandName))
                    .at(table.definition().place()));
  }

  /** Where one change can restate all its rows. */
  static Optional<Advice> wholeTable(TablePlan table) {
    return table
        .query()
        .nodes()
        .flatMap(node -> cause(node).stream())
        .findFirst()
        .map(
            cause ->
                AdviceCode.WHOLE_TABLE
                    .of("one change can restate all of %s: %s.".formatted(table.name(), cause))
                    .at(table.definition().place()));
  }

  private static Optional<String> cause(Relation node) {
    if (node instanceof Relation.Window window
        && window.partition().stream().allMatch(Literal.class::isInstance)
        && window.limit() == Relation.Window.UNLIMITED
        && window.calls().values().stream().anyMatch(Notes::reachesFar)
        && hasManyRows(window.input())) {
      return Optional.of("it has a window without PARTITION BY");
    } else if (node instanceof Relation.Join join
        && Equality.in(join.condition(), join.left(), join.right()).isEmpty()) {
      return sharedByAll(join, join.left(), join.right())
          .or(() -> sharedByAll(join, join.right(), join.left()));
    }
    return Optional.empty();
  }

  /** A value that is picked from the rows before, as by LAG with IGNORE NULLS, is a near one. */
  private static boolean reachesFar(WindowCall each) {
    boolean picksNeighbour =
        each.call().function() == Aggregation.Own.NTH
            && each.frame().end() != null
            && each.frame().end().signum() < 0;
    return each.frame().start() == null && !picksNeighbour;
  }

  private static Optional<String> sharedByAll(Relation.Join join, Relation rows, Relation other) {
    if (!hasManyRows(rows)) {
      return Optional.empty();
    }
    Relation shared = other;
    while (shared instanceof Relation.Project || shared instanceof Relation.Filter) {
      shared = shared.inputs().get(0);
    }
    if (!hasManyRows(other) && other.nodes().anyMatch(Relation.Today.class::isInstance)) {
      return Optional.of("every row meets CURRENT_DATE");
    } else if (other.nodes().noneMatch(Relation.Scan.class::isInstance)) {
      return Optional.empty();
    } else if (shared instanceof Relation.Aggregate || !hasManyRows(other)) {
      return Optional.of("every row meets an aggregate, in a subquery or a join without equality");
    }
    return Optional.of("it has a join without a condition")
        .filter(unused -> join.condition().equals(Literal.TRUE));
  }

  private static boolean hasManyRows(Relation relation) {
    return !RowFacts.isUniqueIn(relation, List.of())
        && relation.nodes().anyMatch(Relation.Scan.class::isInstance);
  }
}
