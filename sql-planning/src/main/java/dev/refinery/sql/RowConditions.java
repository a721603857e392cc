package dev.refinery.sql;

import dev.refinery.model.Problem;
import dev.refinery.model.Problems;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Sql;
import dev.refinery.sql.SqlPlanner.Condition;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowByRow;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.hints.Finding;
import dev.refinery.sql.hints.Proofreader;
import dev.refinery.sql.hints.Validator;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.session.Draft;
import dev.refinery.sql.session.RowCheck;
import dev.refinery.sql.session.SqlError;
import dev.refinery.sql.session.SqlSession;
import dev.refinery.sql.text.Inexact;
import dev.refinery.sql.text.SqlWords;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Compiles rules and {@code delete_when}: conditions over one row of a table. */
final class RowConditions {
  private static final String BEFORE = "SELECT (";

  private final SqlSession session;
  private final String namespace;
  private final UserFunctions functions;
  private final Problems problems;

  RowConditions(SqlSession session, String namespace, UserFunctions functions, Problems problems) {
    this.session = session;
    this.namespace = namespace + " conditions";
    this.functions = functions;
    this.problems = problems;
  }

  /** Throws the condition's mistakes. {@code what} reads like "the rule priced". */
  Condition compile(String table, RowType columns, String what, Sql condition) {
    Input input = Input.standIn(namespace, table + " " + what, columns, true, false);
    session.declare(input);
    try {
      SqlSession.Bound query = session.bind(BEFORE + condition.text() + after(input));
      LogicalType type = query.columns().getTypeAt(0);
      if (type instanceof RowType list && list.getTypeAt(0).is(LogicalTypeRoot.BOOLEAN)) {
        throw new Inexact(
            "a comma makes it a list. Write a point before decimals, and AND between conditions.");
      } else if (!type.is(LogicalTypeRoot.BOOLEAN)) {
        throw new Inexact(
            "it gives " + type.asSummaryString() + ", not TRUE or FALSE. Compare it.");
      }
      Relation rows = query.selection().rows();
      Repeatable.check(rows, functions);
      RowByRow plan =
          RowByRow.of(rows)
              .orElseThrow(
                  () ->
                      new Inexact(
                          "it must depend on one row alone, with no subquery, aggregate or"
                              + " CURRENT_DATE. Do that in a table.",
                          "CURRENT_DATE",
                          "SELECT"));
      return new Condition.Ready(
          new RowCheck(
              plan.values().get(0), plan.table(), functions.fingerprint(Repeatable.callsIn(rows))));
    } catch (Inexact e) {
      throw RefineryException.invalid(
          e.placeIn(condition), "%s of %s cannot be used: %s".formatted(what, table, e.reason()));
    } catch (RuntimeException | AssertionError e) {
      return waits(
          table, what, Draft.around(BEFORE, condition, after(input)), input, SqlError.of(e));
    }
  }

  private Condition waits(String table, String what, Draft draft, Input input, SqlError error) {
    Validator validator =
        new Validator(
            session, List.of(input, Input.of(namespace, table, input.columns())), List.of());
    List<Finding> findings = new Proofreader(validator, table, draft, problems::inDoubt).findings();
    String subject = "%s of %s: ".formatted(what, table);
    if (findings.isEmpty()) {
      throw RefineryException.invalid(
          draft.placeOf(error), subject + error.explain(List.of(input)));
    } else if (findings.stream().anyMatch(finding -> finding.waiting().isEmpty())) {
      throw RefineryException.invalid(
          findings.stream()
              .filter(finding -> finding.waiting().isEmpty())
              .map(finding -> new Problem(finding.place(), subject + finding.sentence()))
              .toList());
    }
    return new Condition.Waits(
        findings.stream().flatMap(it -> it.waiting().stream()).reduce(Waiting::and).orElseThrow(),
        findings.get(0).name());
  }

  private static String after(Input from) {
    return "\n) AS passed FROM %s.%s"
        .formatted(SqlWords.quote(from.namespace()), SqlWords.quote(from.name()));
  }
}
