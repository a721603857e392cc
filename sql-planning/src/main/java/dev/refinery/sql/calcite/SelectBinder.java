package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Selection;
import dev.refinery.sql.algebra.SortField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.flink.table.planner.calcite.FlinkCalciteSqlValidator;
import org.jspecify.annotations.Nullable;

/**
 * Binds one SELECT. Its expressions are first bound over FROM's columns, and then put over its
 * groups.
 */
final class SelectBinder {
  private final QueryBinder query;
  private final SqlSelect select;

  SelectBinder(QueryBinder query, SqlSelect select) {
    this.query = query;
    this.select = select;
  }

  Selection bind() {
    FlinkCalciteSqlValidator validator = query.validator;
    Relation rows =
        select.getFrom() == null
            ? Relation.Values.ONE_ROW
            : new FromBinder(query).bind(select.getFrom()).rows();
    rows =
        rows.where(
            new ExprBinder(query, validator.getWhereScope(select), null)
                .condition(select.getWhere()));

    Groups groups = new Groups(query, select, rows);
    ExprBinder exprs = new ExprBinder(query, validator.getSelectScope(select), groups);
    List<Expr> items = exprs.all(select.getSelectList());
    Expr having = exprs.condition(select.getHaving());
    Expr qualify = exprs.condition(select.getQualify());
    List<SortField> order = new ArrayList<>();
    for (SqlNode item : requireNonNullElse(select.getOrderList(), SqlNodeList.EMPTY)) {
      order.add(
          new ExprBinder(query, validator.getOrderScope(select), groups)
              .sortField(item, key -> validator.expandOrderExpr(select, key)));
    }

    rows = groups.windowed(groups.rows().where(groups.over(having))).where(groups.over(qualify));
    Map<Column, Expr> values = query.keys(Lists.transform(items, groups::over));
    List<Column> columns = List.copyOf(values.keySet());
    Map<Expr, Column> selected = new HashMap<>();
    values.forEach((column, value) -> selected.putIfAbsent(value, column));
    order = SortField.map(order, groups::over);
    if (select.isDistinct()) {
      return new Selection(
          new Relation.Aggregate(rows, values, Map.of()),
          columns,
          SortField.map(order, key -> key.replace(selected)),
          offset(),
          fetch());
    }
    order =
        SortField.map(
            order, key -> selected.computeIfAbsent(key, unused -> query.ids.next(key.type())));
    selected.forEach((value, column) -> values.put(column, value));
    return new Selection(new Relation.Project(rows, values), columns, order, offset(), fetch());
  }

  private long offset() {
    return count(select.getOffset(), 0);
  }

  private long fetch() {
    return count(select.getFetch(), Selection.ALL);
  }

  private static long count(@Nullable SqlNode rows, long otherwise) {
    return rows == null ? otherwise : ((SqlLiteral) rows).longValue(true);
  }
}
