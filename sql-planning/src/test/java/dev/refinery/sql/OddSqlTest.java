package dev.refinery.sql;

import static dev.refinery.sql.TestTables.source;
import static dev.refinery.sql.TestTables.table;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.Problem;
import dev.refinery.model.Problems;
import dev.refinery.model.RefineryException;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.TablePlan;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever a table's SQL is, it is that table's mistake, and the other tables are still checked.
 */
class OddSqlTest {
  private static final String IDS = "SELECT id FROM o";

  private final Problems problems = new Problems();

  static Stream<Arguments> hugeQueries() {
    return Stream.of(
        Arguments.of("too deeply", "SELECT " + nested(20_000, "(", "id", ")") + " FROM o"),
        Arguments.of("too deeply", IDS + " WHERE " + list(20_000, " OR ", i -> "id = " + i)),
        Arguments.of("too deeply", nested(5000, "SELECT id FROM (", IDS, ")")),
        Arguments.of("too large", "SELECT " + nested(30, "NULLIF(", "id", ", 1)") + " FROM o"),
        Arguments.of(
            "too large",
            "SELECT " + nested(30, "CASE ", "id", " WHEN 1 THEN 2 WHEN 2 THEN 1 END") + " FROM o"),
        Arguments.of("too large", nested(25, IDS + " WHERE id NOT IN (", IDS, ")")),
        Arguments.of(
            "too large", "SELECT 1 FROM o GROUP BY CUBE(" + list(24, ", ", i -> "id + " + i) + ")"),
        Arguments.of(
            "written out",
            "WITH w0 AS ("
                + IDS
                + "), "
                + list(30, ", ", i -> "w%d AS (TABLE w%d UNION ALL TABLE w%<d)".formatted(i + 1, i))
                + " SELECT * FROM w30"));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("hugeQueries")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          needs a FROM | SELECT *
          no parameters | SELECT id FROM o LIMIT ?
          no type TEXT | SELECT CAST(id AS TEXT) AS a FROM o
          needs OVER | SELECT RANK() AS a FROM o
          GROUP BY | SELECT TUMBLE_START(seen, INTERVAL '1' DAY) AS a FROM o
          TABLESAMPLE | SELECT * FROM o TABLESAMPLE BERNOULLI(10)
          one SELECT | SELECT 1; SELECT 2
          syntax error | SELECT id FROM o /* unclosed
          out of range | SELECT 1e999 AS a
          """)
  void isAMistakeOfItsTable(String cause, String sql) {
    assertThat(
            plan(
                table("odd", sql),
                table("reader", "SELECT * FROM odd"),
                table("wrong", "SELECT id FROM nowhere"),
                table("right", IDS)))
        .containsExactly("right");

    List<Problem> found =
        catchThrowableOfType(RefineryException.class, problems::throwIfAny).problems();
    assertThat(found)
        .map(Problem::message)
        .satisfiesExactlyInAnyOrder(
            odd -> assertThat(odd).contains("table odd", cause).doesNotContain("Exception"),
            wrong -> assertThat(wrong).contains("table wrong"));
  }

  @Test
  void aLongQueryIsNoMistake() {
    assertThat(
            plan(
                table("listed", IDS + " WHERE id IN (" + list(20_000, ", ", String::valueOf) + ")"),
                table(
                    "wide",
                    "SELECT " + list(3000, ", ", i -> "id + %d AS c%<d".formatted(i)) + " FROM o"),
                table("either", IDS + " WHERE " + list(300, " OR ", i -> "id = " + i)),
                table("united", list(50, " UNION ALL ", i -> IDS))))
        .containsExactly("listed", "wide", "either", "united");
  }

  private List<String> plan(DerivedTable... tables) {
    SqlPlanner planner =
        new SqlPlanner("shop", UserFunctions.NONE, table -> Optional.empty(), problems);
    planner.declare(source("o", "id BIGINT, seen TIMESTAMP(6)"));
    return planner.plan(List.of(tables)).ready().stream().map(TablePlan::name).toList();
  }

  private static String nested(int depth, String before, String core, String after) {
    return before.repeat(depth) + core + after.repeat(depth);
  }

  private static String list(int length, String separator, IntFunction<String> item) {
    return IntStream.range(0, length).mapToObj(item).collect(joining(separator));
  }
}
