package dev.refinery.sql.scalar;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.session.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Calls each function that SQL can name with columns of many types, and runs what binds. */
class EveryFunctionTest {
  private static final String ARGUMENTS =
      "|s|big|x|wide|ts|xs|NULL|s, part|s, big|x, i|wide, n|xs, y|bigs, bigs|s, part, n|s, n, part|s, part, mask"
      + "|tiny|f|d|ltz|b|i, i|big, big|n, s|ts, s|s, i|price, price|s, NULL|NULL, s|bigs, n|bigs, n, n|s, i, i|s, part, i|s, part, i, i|s, s, s, s|MAP[s, i]|MAP[s, i], MAP[part, big]|CAST(s AS BYTES)|CAST(s AS BYTES), CAST(s AS BYTES)|CAST(s AS BYTES), i|ARRAY[s], part|xs, b|n, s, part|x, x|f, tiny|d, ts|ROW(s, i)|INTERVAL '1' DAY";

  /** What the libraries throw for a mistake in SQL, rather than for one of their own. */
  private static final String REFUSAL =
      "(CalciteContext|Validation|SqlParser)Exception|Inexact";

  @Test
  void eachCallWorksOrIsRefused() {
    Edges edges = new Edges();
    List<String> crashes = new ArrayList<>();
    Set<String> working = new TreeSet<>();
    for (String name : edges.session.functionNames()) {
      for (String args : Splitter.on('|').split(ARGUMENTS)) {
        String sql = name + "(" + args + ")";
        Edges.Bound bound;
        try {
          bound = edges.bind(sql);
        } catch (RuntimeException | AssertionError | StackOverflowError e) {
          if (!e.getClass().getSimpleName().matches(REFUSAL)) {
            crashes.add(sql + ": " + e.getClass().getSimpleName() + " " + SqlError.of(e).message());
          } else if (e.getMessage().startsWith("At line") && e.getMessage().contains("Cannot apply") && !e.getMessage().contains("arguments of type")) System.out.println("REFUSED " + sql); //DEBUG
          continue;
        }
        try {
          bound.results();
          working.add(name);
        } catch (Exception | AssertionError | StackOverflowError e) {
          crashes.add(sql + " on a row: " + e);
        }
      }
    }
    crashes.forEach(System.out::println); //DEBUG
    System.out.println(new TreeSet<>(edges.session.functionNames().stream().filter(n -> !working.contains(n)).toList()).toString().replaceAll("(.{200}[^ ]*) ", "$1\n")); //DEBUG
    assertThat(crashes.size()).isZero();
    assertThat(working).hasSizeGreaterThan(120);
  }
}
