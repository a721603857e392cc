package dev.refinery.batch.random;

import java.util.List;
import java.util.stream.Stream;

/**
 * Makes up expressions and conditions.
 *
 * @param outer the columns of the queries around it
 * @param nests whether they may have subqueries
 */
record RandomTerms(Dice dice, List<Term> columns, List<Term> outer, boolean nests) {
  RandomTerms flat() {
    return new RandomTerms(dice, columns, outer, false);
  }

  /** As an aggregate's argument must be, which would otherwise belong to the outer query. */
  RandomTerms local() {
    return new RandomTerms(dice, columns, List.of(), false);
  }

  Term column() {
    return dice.of(columns);
  }

  Term any() {
    return dice.oneIn(3) ? of(dice.of(Kind.EXACT)) : column();
  }

  Term of(Kind kind) {
    return new Term(dice.oneIn(4) ? call(kind) : leaf(kind), kind);
  }

  private String leaf(Kind kind) {
    List<Term> fitting =
        (outer.isEmpty() || !dice.oneIn(5) ? columns : outer)
            .stream().filter(column -> column.kind() == kind).toList();
    return fitting.isEmpty() || dice.oneIn(12) ? constant(kind) : dice.of(fitting).sql();
  }

  String constant(Kind kind) {
    return kind.literal(dice.oneIn(10) ? null : kind.value(dice.random));
  }

  private String call(Kind kind) {
    if (takesSubquery()) {
      return scalar(kind);
    }
    return dice.any(
        () -> "COALESCE(%s, %s)".formatted(leaf(kind), of(kind)),
        () -> "CASE WHEN %s THEN %s ELSE %s END".formatted(condition(), of(kind), leaf(kind)),
        () ->
            switch (kind) {
              case INT ->
                  dice.any(
                      () -> "(%s %s %s)".formatted(leaf(kind), dice.of("+", "-"), of(kind)),
                      () -> "(%s %s 2)".formatted(leaf(kind), dice.of("*", "/", "%")),
                      () -> "(6 / NULLIF(%s, 0))".formatted(leaf(kind)));
              case DECIMAL, DOUBLE ->
                  "(%s %s %s)"
                      .formatted(
                          leaf(kind), dice.of("+", "-"), of(dice.oneIn(2) ? kind : Kind.INT));
              case TIME -> "(%s + INTERVAL '20' MINUTE)".formatted(leaf(kind));
              default -> "(%s || %s)".formatted(leaf(kind), leaf(kind));
            });
  }

  private boolean takesSubquery() {
    return nests && dice.oneIn(2) && dice.subqueries-- > 0;
  }

  String condition() {
    if (takesSubquery()) {
      return ofSubquery();
    }
    Term value = any();
    Kind kind = value.kind();
    return switch (dice.upTo(9)) {
      case 0 -> "(%s %s %s)".formatted(condition(), dice.of("AND", "OR"), condition());
      case 1 -> "(NOT %s)".formatted(condition());
      case 2 -> "(%s IS %s)".formatted(value, dice.of("NULL", "NOT NULL", "NOT NULL"));
      case 3 ->
          "(%s %s (%s))"
              .formatted(
                  value,
                  dice.of("IN", "NOT IN"),
                  String.join(", ", dice.some(1, 4, () -> constant(kind))));
      case 4 -> "(%s BETWEEN %s AND %s)".formatted(value, of(kind), of(kind));
      case 5 ->
          "(%s IS %s FROM %s)".formatted(value, dice.of("DISTINCT", "NOT DISTINCT"), of(kind));
      default -> "(%s %s %s)".formatted(value, sign(), of(comparable(kind)));
    };
  }

  Kind comparable(Kind kind) {
    return Kind.NUMBERS.contains(kind) && dice.oneIn(6) ? dice.of(Kind.NUMBERS) : kind;
  }

  String sign() {
    return dice.of("=", "<>", "<", "<=", ">", ">=");
  }

  private RandomQuery subquery() {
    return new RandomQuery(
        dice,
        dice.oneIn(4) ? List.of() : Stream.concat(columns.stream(), outer.stream()).toList(),
        1);
  }

  private String ofSubquery() {
    Term value = flat().any();
    return dice.any(
        () -> "(%sEXISTS (%s))".formatted(dice.of("", "NOT "), subquery().of(List.of(Kind.INT))),
        () ->
            "(%s %s (%s))"
                .formatted(value, dice.of("IN", "NOT IN"), subquery().of(List.of(value.kind()))),
        () ->
            "(%s %s %s (%s))"
                .formatted(
                    value, sign(), dice.of("ANY", "ALL"), subquery().of(List.of(value.kind()))),
        () -> "(%s %s %s)".formatted(value, sign(), scalar(value.kind())));
  }

  private String scalar(Kind kind) {
    return "(" + subquery().oneValue(kind) + ")";
  }
}
