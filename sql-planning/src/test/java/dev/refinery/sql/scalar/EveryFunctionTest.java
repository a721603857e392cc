package dev.refinery.sql.scalar;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Calls each function that SQL can name with columns of many types, and runs what binds. */
class EveryFunctionTest {
  private static final String ARGUMENTS =
      "|s|big|x|wide|ts|xs|NULL|MAP[s, i]|s, part|s, big|s, NULL|wide, n|xs, y|bigs, bigs|n, s"
          + "|MAP[s, i], MAP[part, big]|s, part, n|s, n, part|s, part, mask";

  /** What the libraries throw for a mistake in SQL, rather than for one of their own. */
  private static final String REFUSAL = "(CalciteContext|Validation|SqlParser)Exception|Inexact";

  @Test
  void eachCallWorksOrIsRefused() {
    Edges edges = new Edges();
    List<String> crashes = new ArrayList<>();
    List<String> unclear = new ArrayList<>();
    Set<String> working = new TreeSet<>();
    for (String name : edges.session.functionNames()) {
      for (String args : Splitter.on('|').split(ARGUMENTS)) {
        String sql = name + "(" + args + ")";
        Edges.Bound bound;
        try {
          bound = edges.bind(sql);
        } catch (RuntimeException | AssertionError e) {
          if (!e.getClass().getSimpleName().matches(REFUSAL)) {
            unclear.add(sql);
          }
          continue;
        }
        try {
          bound.results();
          working.add(name);
        } catch (Exception | AssertionError e) {
          crashes.add(sql + " on a row: " + e);
        }
      }
    }
    assertThat(crashes).isEmpty();
    // These are refused too, but in the words of Calcite's or Flink's own exception.
    assertThat(unclear).isSubsetOf("TRIM()", "ELEMENT(NULL)", "JSON_ARRAYAGG(NULL)");
    assertThat(working).hasSizeGreaterThan(120);
  }
}
