package dev.refinery.sql.scalar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.session.SqlError;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Scalar functions and casts over {@link Edges}. The two files of cases say how they are read. */
class ScalarsTest {
  private static final String NUMBER = "-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?";

  private static final Edges EDGES = new Edges();

  @Test
  void valuesAndFailuresAreDuckDbs() throws Exception {
    List<String> differences = new ArrayList<>();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      // Its optimizer would move a repeated expression out of TRY.
      statement.execute("PRAGMA disable_optimizer; SET threads = 1; SET TimeZone = 'UTC'");
      for (Edges.Edge edge : Edges.COLUMNS) {
        statement.execute(
            "CREATE TABLE t_%1$s AS SELECT unnest(range(%2$d)) AS place, unnest([%3$s])::%4$s AS %1$s"
                .formatted(
                    edge.name(),
                    edge.texts().size(),
                    Lists.transform(
                            edge.texts(), text -> text.map("'%s'"::formatted).orElse("NULL"))
                        .stream()
                        .collect(joining(", ")),
                    edge.duckType()));
      }
      for (String[] sides : cases("like-duckdb.txt", " ~ ")) {
        Edges.Bound bound = EDGES.bind(sides[0]);
        List<String> ours = bound.results();
        List<String> theirs = ask(duck, sides[sides.length - 1], bound.edges());
        assertThat(ours).hasSameSizeAs(theirs);
        for (int i = 0; i < ours.size(); i++) {
          if (!alike(ours.get(i), theirs.get(i), bound)) {
            differences.add(
                "%s of %s: %s, not %s"
                    .formatted(
                        sides[0],
                        Lists.transform(bound.rows().get(i), text -> text.orElse("NULL")),
                        ours.get(i),
                        theirs.get(i)));
          }
        }
      }
    }
    assertThat(differences).isEmpty();
  }

  @Test
  void whereDuckDbDiffersTheValuesAreThese() throws Exception {
    List<String> differences = new ArrayList<>();
    for (String[] sides : cases("unlike-duckdb.txt", " => ")) {
      String ours = outcome(sides[0]).get(0);
      if (!(sides[1].matches("(fails|refused): .*")
          ? ours.startsWith(sides[1])
          : ours.equals(sides[1].replace("''", "")))) {
        differences.add("%s: %s, not %s".formatted(sides[0], ours, sides[1]));
      }
    }
    assertThat(differences).isEmpty();
  }

  private static List<String> outcome(String sql) throws Exception {
    Edges.Bound bound;
    try {
      bound = EDGES.bind(sql);
    } catch (RuntimeException e) {
      return List.of("refused: " + SqlError.of(e).message());
    }
    return bound.results();
  }

  private static List<String[]> cases(String file, String separator) throws IOException {
    return Resources.readLines(Resources.getResource(ScalarsTest.class, file), UTF_8).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(line -> line.split(separator, -1))
        .toList();
  }

  /** TRY makes a failure null, and only a failure makes IS NULL so. */
  private static List<String> ask(Connection duck, String sql, List<Edges.Edge> edges)
      throws SQLException {
    List<String> results = new ArrayList<>();
    try (Statement statement = duck.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT TRY((%1$s)::VARCHAR), TRY((%1$s)::VARCHAR IS NULL) FROM %2$s ORDER BY %3$s"
                    .formatted(
                        sql,
                        edges.stream().map(edge -> "t_" + edge.name()).collect(joining(", ")),
                        edges.stream()
                            .map(edge -> "t_" + edge.name() + ".place")
                            .collect(joining(", "))))) {
      while (rows.next()) {
        results.add(
            rows.getObject(2) == null
                ? Edges.FAILS
                : Optional.ofNullable(rows.getString(1)).orElse("NULL"));
      }
    }
    return results;
  }

  /** Two libraries may differ in a double's last digits. */
  private static boolean alike(String ours, String theirs, Edges.Bound bound) {
    if (theirs.equals(Edges.FAILS)) {
      return ours.startsWith(Edges.FAILS);
    } else if (Types.isText(bound.expr().type())
        || !ours.matches(NUMBER)
        || !theirs.matches(NUMBER)) {
      return ours.equals(theirs.replace("-nan", "nan"));
    } else if (Types.isFloating(bound.expr().type())) {
      double expected = Double.parseDouble(theirs);
      return Math.abs(Double.parseDouble(ours) - expected) <= 4 * Math.ulp(expected);
    }
    return new BigDecimal(ours).compareTo(new BigDecimal(theirs)) == 0;
  }
}
