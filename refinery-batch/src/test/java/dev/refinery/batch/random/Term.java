package dev.refinery.batch.random;

import java.util.List;
import static java.util.stream.Collectors.joining;

/** A generated expression. */
record Term(String sql, Kind kind) {
  static String list(List<Term> terms) { return terms.stream().map(Term::sql).collect(joining(", ")); }

  @Override
  public String toString() { return sql; }
}
