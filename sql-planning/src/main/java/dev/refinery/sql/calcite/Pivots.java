package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Scalars;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlPivot;
import org.apache.calcite.sql.SqlUnpivot;
import org.apache.flink.table.types.logical.LogicalType;

/** Binds PIVOT and UNPIVOT. Each begins its row with the input's columns that it does not name. */
final class Pivots {
  private final QueryBinder query;
  private final FromBinder.Item input;
  private final ExprBinder exprs;
  private final List<Column> result;

  private Pivots(QueryBinder query, SqlCall call) {
    this.query = query;
    input = new FromBinder(query).bind(call.operand(0));
    exprs = new ExprBinder(query, query.validator.getJoinScope(call), null);
    result = query.newColumns(requireNonNull(query.validator.getNamespace(call)).getRowType());
  }

  static Relation bind(QueryBinder query, SqlCall call) {
    Pivots pivots = new Pivots(query, call);
    return call instanceof SqlPivot pivot ? pivots.pivot(pivot) : pivots.unpivot((SqlUnpivot) call);
  }

  private List<Expr> unnamed(SqlNode from, Set<String> named) {
    return requireNonNull(query.validator.getNamespace(from)).getRowType().getFieldList().stream()
        .filter(field -> !named.contains(field.getName()))
        .<Expr>map(field -> input.fields().get(field.getIndex()))
        .toList();
  }

  /** A filtered aggregate for each of its values. */
  private Relation pivot(SqlPivot pivot) {
    List<Expr> values = new ArrayList<>(unnamed(pivot.query, pivot.usedColumnNames()));
    Groups groups = new Groups(query, input.rows(), values);
    pivot.forEachNameValues(
        (name, constants) -> {
          Expr matches = ExprBinder.compare(exprs.all(pivot.axisList), "=", exprs.all(constants));
          pivot.forEachAgg(
              (alias, call) ->
                  values.add(
                      new AggregateBinder(query, exprs, groups)
                          .where(matches)
                          .bind((SqlCall) call)));
        });
    return query.converted(groups.rows(), Lists.transform(values, groups::over), result);
  }

  /** A copy of each row for each of its entries. */
  private Relation unpivot(SqlUnpivot unpivot) {
    List<List<Expr>> entries = new ArrayList<>();
    List<Expr> values = new ArrayList<>(unnamed(unpivot.query, unpivot.usedColumnNames()));
    unpivot.forEachNameValues(
        (columns, names) ->
            entries.add(
                Stream.concat(
                        names == null
                            ? Stream.of(Literal.of(SqlUnpivot.aliasValue(columns)))
                            : exprs.all(names).stream(),
                        exprs.all(columns).stream())
                    .toList()));
    Column index = query.ids.next(Types.BIGINT);
    for (int field = 0; values.size() < result.size(); field++) {
      LogicalType type = result.get(values.size()).type();
      List<Expr> choices = new ArrayList<>();
      for (int entry = 0; entry < entries.size(); entry++) {
        choices.add(Conditions.compare(index, "=", Literal.of(entry)));
        choices.add(Scalars.cast(entries.get(entry).get(field), type));
      }
      choices.add(Literal.nullOf(type));
      values.add(Call.of("CASE", type, choices));
    }
    Relation copies =
        new Relation.Unnest(
            input.rows(),
            TimeWindows.series(Literal.of(0), Literal.of(entries.size()), 1),
            index,
            query.ids.next(Types.INT),
            false);
    List<Expr> measures = values.subList(values.size() - unpivot.measureList.size(), values.size());
    Expr isKept =
        unpivot.includeNulls
            ? Literal.TRUE
            : measures.stream().map(Conditions::isNotNull).reduce(Conditions::or).orElseThrow();
    return query.converted(copies.where(isKept), values, result);
  }
}
