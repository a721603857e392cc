package dev.refinery.sql.calcite;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Selection;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Scalars;
import dev.refinery.sql.text.Inexact;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.flink.table.planner.calcite.FlinkCalciteSqlValidator;
import org.apache.flink.table.planner.calcite.FlinkContext;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.delegation.PlannerContext;
import org.apache.flink.table.types.logical.NullType;

/** Binds a validated query: the statements here, and their parts in the classes beside it. */
final class QueryBinder {
  /**
   * A name that WITH gives is bound anew for each use, so a chain of them can double with each
   * link.
   */
  private static final int QUERIES_MAX = 5000;

  final FlinkCalciteSqlValidator validator;
  final FlinkContext flink;
  final RelOptCluster cluster;
  final Column.Ids ids;

  /** The columns of each item of a FROM that has been bound. */
  final IdentityHashMap<SqlValidatorNamespace, List<Column>> columns = new IdentityHashMap<>();

  /** What the clocks of a query show. */
  final long startedAt = System.currentTimeMillis();

  private int queries;

  QueryBinder(FlinkCalciteSqlValidator validator, PlannerContext planner, Column.Ids ids) {
    this.validator = validator;
    flink = planner.getFlinkContext();
    cluster = planner.getCluster();
    this.ids = ids;
  }

  Relation relation(SqlNode query) {
    return selection(query).unordered(ids);
  }

  Selection selection(SqlNode query) {
    if (++queries > QUERIES_MAX) {
      throw new Inexact(
          "it has more than %d SELECTs once its WITH names are written out. Make tables of some."
              .formatted(QUERIES_MAX),
          "WITH");
    }
    return switch (query.getKind()) {
      case SELECT -> new SelectBinder(this, (SqlSelect) query).bind();
      case WITH -> selection(((SqlWith) query).body);
      case VALUES -> Selection.of(values((SqlCall) query));
      case UNION, INTERSECT, EXCEPT -> Selection.of(setOperation((SqlCall) query));
      default -> throw unsupported(query);
    };
  }

  static Inexact unsupported(SqlNode node) {
    String name = node instanceof SqlCall call ? call.getOperator().getName() : node.getKind().sql;
    return new Inexact(
        "Refinery has no %s. Write it with joins, GROUP BY and OVER.".formatted(name), name);
  }

  /** A column that SQL has given no type can take any. */
  static Expr valueOf(Column column, RelDataType type) {
    return SqlTypeUtil.isNull(type) ? Literal.nullOf(new NullType()) : column;
  }

  List<Column> newColumns(RelDataType row) {
    return row.getFieldList().stream()
        .map(field -> ids.next(FlinkTypeFactory.toLogicalType(field.getType())))
        .toList();
  }

  /** The values, each in a new column of the type of its place among {@code like}. */
  Relation converted(Relation input, List<? extends Expr> values, List<Column> like) {
    Map<Column, Expr> converted = new LinkedHashMap<>();
    Streams.forEachPair(
        like.stream(),
        values.stream(),
        (column, value) ->
            converted.put(ids.next(column.type()), Scalars.cast(value, column.type())));
    return new Relation.Project(input, converted);
  }

  private Relation values(SqlCall values) {
    List<Column> result = newColumns(validator.getValidatedNodeType(values));
    ExprBinder exprs = new ExprBinder(this, validator.getJoinScope(values), null);
    List<List<Literal>> constant = new ArrayList<>();
    List<Relation> parts = new ArrayList<>();
    for (SqlNode row : values.getOperandList()) {
      Relation one =
          converted(Relation.Values.ONE_ROW, exprs.all(((SqlCall) row).getOperandList()), result);
      if (one.exprs().stream().allMatch(Literal.class::isInstance)) {
        constant.add(one.exprs().stream().map(Literal.class::cast).toList());
      } else {
        parts.add(one);
      }
    }
    if (parts.isEmpty()) {
      return new Relation.Values(result, constant);
    }
    parts.add(new Relation.Values(newColumns(validator.getValidatedNodeType(values)), constant));
    return new Relation.Union(parts, result);
  }

  /** INTERSECT and EXCEPT count each row's copies on both sides. */
  private Relation setOperation(SqlCall call) {
    List<Column> all = newColumns(validator.getValidatedNodeType(call));
    boolean keepsCopies = ((SqlSetOperator) call.getOperator()).isAll();
    List<Relation> parts = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      Relation part = relation(operand);
      List<Expr> values =
          Streams.zip(
                  part.columns().stream(),
                  validator.getValidatedNodeType(operand).getFieldList().stream(),
                  (column, field) -> valueOf(column, field.getType()))
              .toList();
      Relation converted = converted(part, values, all);
      parts.add(
          call.getKind() == SqlKind.UNION
              ? converted
              : converted.extend(
                  Map.of(ids.next(Types.BOOLEAN), new Literal(parts.isEmpty(), Types.BOOLEAN))));
    }
    if (call.getKind() == SqlKind.UNION) {
      Relation union = new Relation.Union(parts, all);
      return keepsCopies ? union : new Relation.Aggregate(union, keys(all), Map.of());
    }
    Column isFirst = ids.next(Types.BOOLEAN);
    Column first = ids.next(Types.BIGINT);
    Column second = ids.next(Types.BIGINT);
    Map<Column, Expr> keys = keys(all);
    Relation counted =
        new Relation.Aggregate(
            new Relation.Union(parts, Stream.concat(all.stream(), Stream.of(isFirst)).toList()),
            keys,
            ImmutableMap.of(
                first,
                AggregateCall.COUNT_ALL.where(isFirst),
                second,
                AggregateCall.COUNT_ALL.where(Conditions.not(isFirst))));
    boolean intersects = call.getKind() == SqlKind.INTERSECT;
    if (!keepsCopies) {
      return counted
          .where(
              Conditions.and(
                  Conditions.compare(first, ">", Literal.of(0)),
                  Conditions.compare(second, intersects ? ">" : "=", Literal.of(0))))
          .select(keys.keySet());
    }
    Expr copies =
        intersects
            ? Conditions.choose(Conditions.compare(first, "<", second), first, second)
            : Call.of("-", Types.BIGINT, first, second);
    return new Relation.Unnest(
            counted,
            TimeWindows.series(Literal.of(0), copies, 1),
            ids.next(Types.BIGINT),
            ids.next(Types.INT),
            false)
        .select(keys.keySet());
  }

  /** A new column for each value. */
  Map<Column, Expr> keys(List<? extends Expr> values) {
    Map<Column, Expr> keys = new LinkedHashMap<>();
    values.forEach(value -> keys.put(ids.of(value), value));
    return keys;
  }
}
