package dev.refinery.batch.random;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A generated expression. */
record Term(String sql, Kind kind) {
  static String list(List<Term> terms) {
    return terms.stream().map(Term::sql).collect(joining(", "));
  }

  @Override
  public String toString() {
    return sql;
  }
}
