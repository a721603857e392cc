package dev.refinery.sql.engines;

import static java.util.Objects.requireNonNull;

import dev.refinery.rows.RowValues;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Reads a version's expressions as {@link Term}s. What it cannot, is {@link Untranslatable}. */
record Terms(Engine engine, Relation.Scan table) {
  /** The table's alias. */
  static final String ROW = "t";

  Term of(Expr expr) {
    if (expr instanceof Column column) {
      return new Term(
          engine,
          ROW + "." + engine.quote(requireNonNull(table.names().get(column))),
          column.type());
    } else if (expr instanceof Literal literal) {
      return literal(literal);
    }
    Call call = (Call) expr;
    if (call.is("FIELD")) {
      Term struct = of(call.arg(0));
      String name =
          ((RowType) struct.type())
              .getFieldNames()
              .get((int) Literal.integer(call.arg(1)).orElseThrow());
      return struct.with(struct.sql() + "." + engine.quote(name), call.type());
    } else if (call.is("IN")) {
      return of(
          Conditions.or(
              call.args().stream()
                  .skip(1)
                  .map(each -> Conditions.compare(call.arg(0), "=", each))
                  .toList()));
    }
    return new EngineCall(
            engine,
            call.name(),
            call.args().stream().map(this::of).toList(),
            call.args(),
            call.type())
        .term();
  }

  private Term literal(Literal literal) {
    LogicalType type = literal.type();
    Object value = RowValues.toJava(type, literal.value());
    if (value == null) {
      return new Term(engine, engine.cast("NULL", type), type);
    }
    String text = RowValues.toText(value);
    String sql =
        switch (type.getTypeRoot()) {
          case BOOLEAN -> text;
          case VARCHAR -> engine.text(text);
          case INTEGER -> text.startsWith("-") ? engine.cast(text, type) : text;
          case TINYINT, SMALLINT, BIGINT -> engine.cast(text, type);
          case DECIMAL, DOUBLE, DATE, TIMESTAMP_WITHOUT_TIME_ZONE ->
              engine.cast(engine.text(text), type);
          default -> throw new Untranslatable("a constant " + type.asSummaryString());
        };
    return new Term(engine, sql, type);
  }
}
