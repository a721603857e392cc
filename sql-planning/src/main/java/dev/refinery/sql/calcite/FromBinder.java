package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Comparisons;
import dev.refinery.sql.scalar.Scalars;
import dev.refinery.sql.text.Inexact;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnnestOperator;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;

/** Binds a FROM clause. */
final class FromBinder {
  /** An item's rows, and its columns in the order of its row type. */
  record Item(Relation rows, List<Column> fields) {
    Item(Relation rows) {
      this(rows, rows.columns());
    }
  }

  private final QueryBinder query;

  FromBinder(QueryBinder query) {
    this.query = query;
  }

  Item bind(SqlNode from) {
    return named(from, unnamed(from));
  }

  private Item named(SqlNode from, Item item) {
    for (SqlNode node = from; ; node = ((SqlCall) node).operand(0)) {
      query.columns.put(query.validator.getNamespace(node), item.fields);
      if (node.getKind() != SqlKind.AS) {
        return item;
      }
    }
  }

  private Item unnamed(SqlNode from) {
    return switch (from.getKind()) {
      case AS, TABLE_REF, LATERAL -> unnamed(((SqlCall) from).operand(0));
      case IDENTIFIER ->
          new Item(table(requireNonNull(query.validator.getNamespace(from)).resolve()));
      case JOIN -> join((SqlJoin) from);
      case PIVOT, UNPIVOT -> new Item(Pivots.bind(query, (SqlCall) from));
      case UNNEST, COLLECTION_TABLE ->
          isWindow(from)
              ? new Item(TimeWindows.table(query, (SqlCall) from))
              : generated(Relation.Values.ONE_ROW, (SqlCall) from, false);
      default -> new Item(query.relation(from));
    };
  }

  private Relation table(SqlValidatorNamespace namespace) {
    return namespace.getNode() instanceof SqlWithItem item
        ? query.relation(item.query)
        : requireNonNull(namespace.getTable())
            .unwrapOrThrow(CalciteFrontend.CatalogTable.class)
            .table
            .rows(query.ids);
  }

  private static boolean isWindow(SqlNode from) {
    return from.getKind() == SqlKind.COLLECTION_TABLE
        && ((SqlCall) from).<SqlCall>operand(0).getOperator()
            instanceof org.apache.calcite.sql.SqlWindowTableFunction;
  }

  private Item join(SqlJoin join) {
    Item left = bind(join.getLeft());
    JoinType type =
        switch (join.getJoinType()) {
          case LEFT, RIGHT -> JoinType.LEFT;
          case FULL -> JoinType.FULL;
          default -> JoinType.INNER;
        };
    boolean swaps = join.getJoinType() == org.apache.calcite.sql.JoinType.RIGHT;
    SqlNode source = SqlUtil.stripAs(join.getRight());
    SqlNode on = join.getCondition();
    boolean always = on instanceof SqlLiteral literal && Boolean.TRUE.equals(literal.getValue());
    if (source.isA(Set.of(SqlKind.UNNEST, SqlKind.COLLECTION_TABLE))
        && !isWindow(source)
        && (type == JoinType.INNER || (type == JoinType.LEFT && !swaps && always))) {
      Item both =
          named(join.getRight(), generated(left.rows, (SqlCall) source, type == JoinType.LEFT));
      return new Item(both.rows.where(condition(join, left, both)), concat(left, both));
    }
    Item right = bind(join.getRight());
    return new Item(
        new Relation.Join(
            type,
            swaps ? right.rows : left.rows,
            swaps ? left.rows : right.rows,
            condition(join, left, right)),
        concat(left, right));
  }

  private static List<Column> concat(Item left, Item right) {
    return Stream.concat(left.fields.stream(), right.fields.stream()).toList();
  }

  private Expr condition(SqlJoin join, Item left, Item right) {
    if (join.getConditionType() == JoinConditionType.ON) {
      return new ExprBinder(query, query.validator.getJoinScope(join), null)
          .condition(requireNonNull(join.getCondition()));
    }
    List<String> shared = requireNonNullElse(query.validator.usingNames(join), List.of());
    return Conditions.and(
        shared.stream()
            .map(
                name ->
                    Comparisons.compare(
                        field(join.getLeft(), left, name),
                        "=",
                        field(join.getRight(), right, name)))
            .toList());
  }

  /** After an earlier USING, the name stands for whichever side has a value. */
  private Expr field(SqlNode from, Item item, String name) {
    List<Column> found =
        requireNonNull(query.validator.getNamespace(from)).getRowType().getFieldList().stream()
            .filter(field -> field.getName().equals(name))
            .map(field -> item.fields.get(field.getIndex()))
            .toList();
    LogicalType type = found.stream().map(Column::type).reduce(Comparisons::common).orElseThrow();
    return found.size() == 1
        ? found.get(0)
        : Call.of("COALESCE", type, Lists.transform(found, column -> Scalars.cast(column, type)));
  }

  /**
   * Each row of the input with the rows of an UNNEST or a table function, whose columns are the
   * fields.
   */
  private Item generated(Relation input, SqlCall source, boolean outer) {
    ExprBinder exprs = new ExprBinder(query, query.validator.getJoinScope(source), null);
    if (source.operandCount() > 1) {
      throw new Inexact(
          "its UNNEST has several arrays. Unnest each WITH ORDINALITY, and join them on that.",
          "UNNEST");
    }
    Expr array =
        source.getKind() == SqlKind.UNNEST
            ? exprs.bind(source.<SqlNode>operand(0))
            : new FlinkCalls(query, exprs).tableFunction(source.operand(0));
    if (array.type() instanceof MapType map) {
      array =
          Call.of(
              "ENTRIES", new ArrayType(RowType.of(map.getKeyType(), map.getValueType())), array);
    }
    Column element = query.ids.next(((ArrayType) array.type()).getElementType());
    Column position = query.ids.next(Types.INT);
    List<Expr> values = new ArrayList<>();
    if (element.type() instanceof RowType struct) {
      IntStream.range(0, struct.getFieldCount())
          .forEach(index -> values.add(Scalars.field(element, index)));
    } else {
      values.add(element);
    }
    if (source.getOperator() instanceof SqlUnnestOperator unnest && unnest.withOrdinality) {
      values.add(position);
    }
    Map<Column, Expr> fields = query.keys(values);
    return new Item(
        new Relation.Unnest(input, array, element, position, outer).extend(fields),
        List.copyOf(fields.keySet()));
  }
}
