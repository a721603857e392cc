package dev.refinery.sql.calcite;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Equality;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Selection;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.batch.BatchFunctions;
import dev.refinery.sql.batch.BatchRewrites;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalCorrelate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rel.logical.LogicalTableFunctionScan;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.logical.LogicalWindow;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.catalog.ContextResolvedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.planner.delegation.PlannerContext;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlAggFunction;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Writes a plan with Flink's relations, for its batch joins, aggregates, windows and sorts. */
final class BatchExport {
  /** Stands in where rows have no column, which Flink's cannot. */
  private static final Column FILLER = new Column(-1, Types.BOOLEAN, "");

  /** A relation, and which column each of its fields is. */
  private record Rel(RelNode node, List<Column> layout) {
    RexNode ref(Column column) {
      return RexInputRef.of(index(column), node.getRowType());
    }

    int index(Expr column) {
      return layout.indexOf((Column) column);
    }
  }

  private final PlannerContext flink;
  private final RexBuilder rex;
  private final Function<Relation.Scan, QueryOperation> scans;

  BatchExport(PlannerContext flink, Function<Relation.Scan, QueryOperation> scans) {
    this.flink = flink;
    this.scans = scans;
    rex = flink.getCluster().getRexBuilder();
  }

  RelNode of(Selection plan, List<String> names) {
    Rel rows = of(plan.rows());
    RelNode sorted = rows.node;
    if (!plan.order().isEmpty() || plan.offset() > 0 || plan.fetch() != Selection.ALL) {
      sorted =
          LogicalSort.create(
              rows.node,
              collation(plan.order(), rows),
              plan.offset() == 0 ? null : count(plan.offset()),
              plan.fetch() == Selection.ALL ? null : count(plan.fetch()));
    }
    return LogicalProject.create(
        sorted, List.of(), Lists.transform(plan.columns(), rows::ref), names, Set.of());
  }

  private RexLiteral count(long rows) {
    return rex.makeExactLiteral(BigDecimal.valueOf(Math.min(rows, Integer.MAX_VALUE)));
  }

  private static RelCollation collation(List<SortField> order, Rel rows) {
    return RelCollations.of(
        order.stream()
            .map(
                field ->
                    new RelFieldCollation(
                        rows.index(field.value()),
                        field.descending()
                            ? RelFieldCollation.Direction.DESCENDING
                            : RelFieldCollation.Direction.ASCENDING,
                        field.nullsFirst()
                            ? RelFieldCollation.NullDirection.FIRST
                            : RelFieldCollation.NullDirection.LAST))
            .toList());
  }

  private Rel of(Relation relation) {
    if (relation instanceof Relation.Scan scan) {
      return new Rel(
          flink.createRelBuilder().queryOperation(scans.apply(scan)).build(), scan.columns());
    } else if (relation instanceof Relation.Values) {
      return new Rel(LogicalValues.createOneRow(flink.getCluster()), List.of(FILLER));
    } else if (relation instanceof Relation.Union union) {
      List<RelNode> parts =
          union.parts().stream()
              .map(part -> project(of(part), Maps.toMap(part.columns(), column -> column)).node)
              .toList();
      return new Rel(
          LogicalUnion.create(parts, true),
          union.columns().isEmpty() ? List.of(FILLER) : union.columns());
    } else if (relation instanceof Relation.Join join) {
      return join(join, of(join.left()), of(join.right()));
    }
    Rel input = of(relation.inputs().get(0));
    if (relation instanceof Relation.Filter filter) {
      return new Rel(
          LogicalFilter.create(
              input.node, condition(Conditions.conjuncts(filter.condition()), input::ref)),
          input.layout);
    } else if (relation instanceof Relation.Project project) {
      return project(input, project.values());
    } else if (relation instanceof Relation.Unnest unnest) {
      return unnest(unnest, input);
    }
    return relation instanceof Relation.Aggregate aggregate
        ? aggregate(aggregate, input)
        : window((Relation.Window) relation, input);
  }

  private Rel project(Rel input, Map<Column, ? extends Expr> values) {
    Map<Column, ? extends Expr> all = values.isEmpty() ? Map.of(FILLER, Literal.TRUE) : values;
    List<RexNode> exprs =
        all.values().stream().map(value -> nullable(expr(value, input::ref))).toList();
    return new Rel(
        LogicalProject.create(input.node, List.of(), exprs, (List<String>) null, Set.of()),
        List.copyOf(all.keySet()));
  }

  private RexNode condition(List<Expr> conjuncts, Function<Column, RexNode> refs) {
    return expr(Call.of("ALL_HOLD", Types.BOOLEAN, conjuncts), refs);
  }

  private RexNode nullable(RexNode value) {
    return value.getType().isNullable()
        ? value
        : rex.makeAbstractCast(
            rex.getTypeFactory().createTypeWithNullability(value.getType(), true), value);
  }

  private RexNode expr(Expr expr, Function<Column, RexNode> refs) {
    if (expr instanceof Column column) {
      return refs.apply(column);
    }
    List<Column> used = List.copyOf(expr.uses());
    return rex.makeCall(
        type(expr.type()),
        function(new BatchFunctions.Scalar(expr, used)),
        Lists.transform(used, refs::apply));
  }

  private SqlOperator function(UserDefinedFunction function) {
    return BridgingSqlFunction.of(flink.getCluster(), ContextResolvedFunction.anonymous(function));
  }

  private RelDataType type(LogicalType type) {
    return flink.getTypeFactory().createFieldTypeFromLogicalType(Types.inRow(type));
  }

  private Rel join(Relation.Join join, Rel left, Rel right) {
    Function<Column, RexNode> refs =
        column ->
            left.layout.contains(column)
                ? left.ref(column)
                : RexUtil.shift(right.ref(column), left.layout.size());
    List<Expr> rest = new ArrayList<>(Conditions.conjuncts(join.condition()));
    List<RexNode> conjuncts = new ArrayList<>();
    for (Equality key : Equality.keysOf(join)) {
      rest.remove(key.conjunct());
      conjuncts.add(
          rex.makeCall(
              key.nullsMatch()
                  ? SqlStdOperatorTable.IS_NOT_DISTINCT_FROM
                  : SqlStdOperatorTable.EQUALS,
              expr(key.left(), refs),
              expr(key.right(), refs)));
    }
    if (!rest.isEmpty()) {
      conjuncts.add(condition(rest, refs));
    }
    RelNode node =
        LogicalJoin.create(
            left.node,
            right.node,
            List.of(),
            RexUtil.composeConjunction(rex, conjuncts),
            Set.of(),
            JoinRelType.valueOf(join.type().name()));
    return new Rel(
        node, join.type().yieldsPairs() ? concat(left.layout, right.layout) : left.layout);
  }

  private Rel unnest(Relation.Unnest unnest, Rel rows) {
    Column array = new Column(-unnest.element().id() - 1, unnest.array().type(), "");
    Rel input = with(rows, Map.of(array, unnest.array()));
    CorrelationId row = flink.getCluster().createCorrel();
    RelDataType result =
        flink.getTypeFactory().buildRelNodeRowType(RowType.of(unnest.element().type(), Types.INT));
    RexNode call =
        rex.makeCall(
            result,
            function(new BatchFunctions.Elements(unnest.element().type())),
            List.of(
                rex.makeFieldAccess(
                    rex.makeCorrel(input.node.getRowType(), row), input.index(array))));
    RelNode elements =
        LogicalTableFunctionScan.create(flink.getCluster(), List.of(), call, null, result, null);
    RelNode node =
        LogicalCorrelate.create(
            input.node,
            elements,
            List.of(),
            row,
            ImmutableBitSet.of(input.index(array)),
            unnest.outer() ? JoinRelType.LEFT : JoinRelType.INNER);
    return project(
        new Rel(node, concat(input.layout, List.of(unnest.element(), unnest.position()))),
        Maps.toMap(unnest.columns(), column -> column));
  }

  private Rel with(Rel rows, Map<Column, Expr> more) {
    Map<Column, Expr> all = new LinkedHashMap<>();
    rows.layout.stream()
        .filter(column -> !column.equals(FILLER))
        .forEach(column -> all.put(column, column));
    all.putAll(more);
    return project(rows, all);
  }

  private Rel aggregate(Relation.Aggregate aggregate, Rel input) {
    // Flink works out DISTINCT in a second aggregate, with a MIN of each other call's result.
    boolean allFlinks = aggregate.calls().values().stream().allMatch(BatchRewrites::isFlinks);
    List<RexNode> fields = new ArrayList<>(Lists.transform(input.layout, input::ref));
    List<org.apache.calcite.rel.core.AggregateCall> calls = new ArrayList<>();
    for (AggregateCall call : aggregate.calls().values()) {
      boolean flinks = BatchRewrites.isFlinks(call) && (allFlinks || !call.distinct());
      int filter = -1;
      if (flinks && !call.filter().equals(Literal.TRUE)) {
        filter = fields.size();
        fields.add(rex.makeCall(SqlStdOperatorTable.IS_TRUE, expr(call.filter(), input::ref)));
      }
      calls.add(
          org.apache.calcite.rel.core.AggregateCall.create(
              flinks ? builtIn(call) : own(call),
              flinks && call.distinct(),
              false,
              false,
              (flinks ? call.args() : call.uses()).stream().map(input::index).toList(),
              filter,
              null,
              RelCollations.EMPTY,
              type(
                  flinks && call.function() == Aggregation.Own.COUNT
                      ? call.type().copy(false)
                      : call.type()),
              null));
    }
    List<Column> keys =
        aggregate.keys().entrySet().stream()
            .sorted(Comparator.comparing(key -> input.index(key.getValue())))
            .map(Map.Entry::getKey)
            .toList();
    if (keys.isEmpty() && calls.isEmpty()) {
      return of(Relation.Values.ONE_ROW);
    }
    RelNode operands =
        LogicalProject.create(input.node, List.of(), fields, (List<String>) null, Set.of());
    return new Rel(
        LogicalAggregate.create(
            operands,
            List.of(),
            ImmutableBitSet.of(Iterables.transform(aggregate.keys().values(), input::index)),
            null,
            calls),
        concat(keys, aggregate.calls().keySet()));
  }

  private static SqlAggFunction builtIn(AggregateCall call) {
    return switch ((Aggregation.Own) call.function()) {
      case COUNT -> SqlStdOperatorTable.COUNT;
      case SUM -> SqlStdOperatorTable.SUM;
      case MIN -> SqlStdOperatorTable.MIN;
      case MAX -> SqlStdOperatorTable.MAX;
      case RANK -> SqlStdOperatorTable.RANK;
      case DENSE_RANK -> SqlStdOperatorTable.DENSE_RANK;
      default -> SqlStdOperatorTable.ROW_NUMBER;
    };
  }

  private SqlAggFunction own(AggregateCall call) {
    return BridgingSqlAggFunction.of(
        flink.getFlinkContext(),
        flink.getTypeFactory(),
        ContextResolvedFunction.anonymous(new BatchFunctions.Aggregate(call, call.uses())));
  }

  private Rel window(Relation.Window window, Rel input) {
    List<RexLiteral> constants = new ArrayList<>();
    List<Window.Group> groups = new ArrayList<>();
    RelDataTypeFactory.Builder type =
        rex.getTypeFactory().builder().addAll(input.node.getRowType().getFieldList());
    window
        .calls()
        .forEach(
            (column, each) -> {
              AggregateCall call = each.call();
              RelDataType result = type(call.isRank() ? call.type().copy(false) : call.type());
              type.add("w" + column.id(), result);
              Window.RexWinAggCall function =
                  new Window.RexWinAggCall(
                      call.isRank() ? builtIn(call) : own(call),
                      result,
                      call.isRank() ? List.of() : Lists.transform(call.uses(), input::ref),
                      groups.size(),
                      false,
                      false);
              groups.add(
                  new Window.Group(
                      ImmutableBitSet.of(Lists.transform(window.partition(), input::index)),
                      each.frame().rows(),
                      bound(each.frame().start(), input, constants),
                      each.frame().end() == null
                          ? RexWindowBounds.UNBOUNDED_FOLLOWING
                          : bound(each.frame().end(), input, constants),
                      collation(window.order(), input),
                      List.of(function)));
            });
    return new Rel(
        LogicalWindow.create(
            flink.getCluster().traitSetOf(Convention.NONE),
            input.node,
            constants,
            type.build(),
            groups),
        concat(input.layout, window.calls().keySet()));
  }

  /** A distance is a field after the input's, among the window's constants. */
  private RexWindowBound bound(
      @Nullable BigDecimal distance, Rel input, List<RexLiteral> constants) {
    if (distance == null || distance.signum() == 0) {
      return distance == null ? RexWindowBounds.UNBOUNDED_PRECEDING : RexWindowBounds.CURRENT_ROW;
    }
    RexLiteral size = rex.makeExactLiteral(distance.abs());
    RexNode field = new RexInputRef(input.layout.size() + constants.size(), size.getType());
    constants.add(size);
    return distance.signum() < 0
        ? RexWindowBounds.preceding(field)
        : RexWindowBounds.following(field);
  }

  private static List<Column> concat(List<Column> first, Collection<Column> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
