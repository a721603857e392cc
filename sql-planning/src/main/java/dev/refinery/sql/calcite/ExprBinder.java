package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Subquery;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.scalar.Comparisons;
import dev.refinery.sql.scalar.Scalars;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlLiteralChainOperator;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Binds the scalar expressions of one clause. */
final class ExprBinder {
  /** From this many constants on, IN looks its value up in a set. */
  private static final int SET_MIN = 3;

  final SqlValidatorScope scope;
  private final QueryBinder query;
  private final @Nullable Groups groups;

  /** {@code groups} takes aggregates and window functions, where the clause may have them. */
  ExprBinder(QueryBinder query, SqlValidatorScope scope, @Nullable Groups groups) {
    this.query = query;
    this.scope = scope;
    this.groups = groups;
  }

  List<Expr> all(List<SqlNode> nodes) {
    return nodes.stream().map(this::bind).toList();
  }

  Expr condition(@Nullable SqlNode node) {
    return node == null ? Literal.TRUE : Scalars.cast(bind(node), Types.BOOLEAN);
  }

  SortField sortField(SqlNode item, UnaryOperator<SqlNode> expand) {
    if (!item.isA(Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))) {
      return SortField.ascending(bind(expand.apply(item)));
    }
    SortField inner = sortField(((SqlCall) item).operand(0), expand);
    return item.getKind() == SqlKind.DESCENDING
        ? inner.reversed()
        : new SortField(inner.value(), inner.descending(), item.getKind() == SqlKind.NULLS_FIRST);
  }

  LogicalType typeOf(SqlNode node) {
    return Types.plain(FlinkTypeFactory.toLogicalType(query.validator.deriveType(scope, node)));
  }

  Expr bind(SqlNode node) {
    if (node instanceof SqlIdentifier name) {
      SqlCall call = query.validator.makeNullaryCall(name);
      return call == null ? column(name) : bind(call);
    } else if (node instanceof SqlLiteral literal) {
      return Literals.of(query.validator.resolveLiteral(literal), typeOf(node));
    } else if (node instanceof SqlCall call) {
      return call(call);
    }
    throw QueryBinder.unsupported(node);
  }

  private Expr column(SqlIdentifier name) {
    SqlQualified qualified = scope.fullyQualify(name);
    SqlValidatorNamespace table = requireNonNull(qualified.namespace);
    List<String> path = qualified.suffix();
    RelDataTypeField top = requireNonNull(table.getRowType().getField(path.get(0), true, false));
    Expr value =
        QueryBinder.valueOf(
            requireNonNull(query.columns.get(table)).get(top.getIndex()), top.getType());
    for (String field : path.subList(1, path.size())) {
      value = field(value, field);
    }
    return value;
  }

  private static Expr field(Expr struct, String name) {
    return Scalars.field(struct, ((RowType) struct.type()).getFieldIndex(name));
  }

  private Expr call(SqlCall call) {
    SqlOperator operator = call.getOperator();
    List<SqlNode> operands = call.getOperandList();
    if (AggregateBinder.takes(call)) {
      return new AggregateBinder(query, this, requireNonNull(groups)).bind(call);
    }
    return switch (call.getKind()) {
      case AS -> bind(operands.get(0));
      case AND, OR, NOT ->
          Call.of(
              operator.getName(), Types.BOOLEAN, operands.stream().map(this::condition).toList());
      case IS_NULL, IS_UNKNOWN -> Conditions.isNull(bind(operands.get(0)));
      case IS_NOT_NULL -> not(Conditions.isNull(bind(operands.get(0))));
      case IS_TRUE, IS_NOT_TRUE ->
          negatedIf(
              call.getKind() == SqlKind.IS_NOT_TRUE,
              Call.of("IS TRUE", Types.BOOLEAN, condition(operands.get(0))));
      case IS_FALSE, IS_NOT_FALSE ->
          negatedIf(
              call.getKind() == SqlKind.IS_NOT_FALSE,
              Call.of("IS TRUE", Types.BOOLEAN, not(condition(operands.get(0)))));
      case EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL, NOT_EQUALS ->
          compare(row(operands.get(0)), call.getKind().sql, row(operands.get(1)));
      case IS_DISTINCT_FROM, IS_NOT_DISTINCT_FROM ->
          negatedIf(
              call.getKind() == SqlKind.IS_DISTINCT_FROM,
              compare(row(operands.get(0)), Conditions.SAME, row(operands.get(1))));
      case BETWEEN -> between((SqlBetweenOperator) operator, all(operands));
      case IN, NOT_IN ->
          negatedIf(
              call.getKind() == SqlKind.NOT_IN, any(row(operands.get(0)), "=", operands.get(1)));
      case SOME, ALL -> {
        SqlKind sign = ((SqlQuantifyOperator) operator).comparisonKind;
        boolean all = call.getKind() == SqlKind.ALL;
        yield negatedIf(
            all,
            any(row(operands.get(0)), (all ? sign.negateNullSafe() : sign).sql, operands.get(1)));
      }
      case EXISTS -> Subquery.exists(query.relation(operands.get(0)));
      case SCALAR_QUERY -> Subquery.scalar(query.relation(operands.get(0)));
      case SELECT, UNION, INTERSECT, EXCEPT, WITH, VALUES -> Subquery.scalar(query.relation(call));
      case CASE -> choice((SqlCase) call);
      case DOT -> field(bind(operands.get(0)), call.<SqlIdentifier>operand(1).getSimple());
      case LITERAL_CHAIN ->
          Literals.of(SqlLiteralChainOperator.concatenateOperands(call), typeOf(call));
      default -> function(call);
    };
  }

  private Expr function(SqlCall call) {
    LogicalType type = typeOf(call);
    String name =
        Operators.userFunction(call.getOperator()).isPresent()
            ? ""
            : call.getOperator().getName().toUpperCase(Locale.ROOT);
    if (name.equals("CURRENT_DATE")) {
      return Subquery.scalar(new Relation.Today(query.ids.next(Types.DATE)));
    } else if (name.equals("COALESCE") || name.equals("IFNULL")) {
      return Call.of(
          "COALESCE",
          type,
          Lists.transform(all(call.getOperandList()), arg -> Scalars.cast(arg, type)));
    } else if (name.equals("IF")) {
      return Conditions.choose(
          condition(call.operand(0)),
          Scalars.cast(bind(call.<SqlNode>operand(1)), type),
          Scalars.cast(bind(call.<SqlNode>operand(2)), type));
    } else if (name.equals("ROW")) {
      return Call.of("STRUCT", type, all(call.getOperandList()));
    } else if (call.getOperator().isGroupAuxiliary()) {
      TimeWindows.Assigned window = requireNonNull(groups).timeWindow();
      return Scalars.cast(
          name.endsWith("_START")
              ? window.start()
              : name.endsWith("_END") ? window.end() : window.time(type),
          type);
    }
    return new FlinkCalls(query, this).scalar(call, type);
  }

  /** Unlike {@link Conditions#not}, it keeps its operand whole, which may be a key of GROUP BY. */
  private static Expr not(Expr condition) {
    return Call.of("NOT", Types.BOOLEAN, condition);
  }

  private static Expr negatedIf(boolean negated, Expr condition) {
    return negated ? not(condition) : condition;
  }

  /** The values of {@code (a, b)}, or the one of any other expression. */
  private List<Expr> row(SqlNode node) {
    return all(node.getKind() == SqlKind.ROW ? ((SqlCall) node).getOperandList() : List.of(node));
  }

  static Expr compare(List<? extends Expr> left, String sign, List<? extends Expr> right) {
    if (left.size() != right.size()) {
      Function<List<? extends Expr>, Expr> whole =
          values ->
              values.size() == 1 ? values.get(0) : Call.of("STRUCT", Types.row(values), values);
      return Comparisons.compare(whole.apply(left), sign, whole.apply(right));
    }
    Expr first = Comparisons.compare(left.get(0), sign, right.get(0));
    if (left.size() == 1) {
      return first;
    }
    Expr rest = compare(left.subList(1, left.size()), sign, right.subList(1, right.size()));
    return switch (sign) {
      case "=", Conditions.SAME -> Conditions.and(first, rest);
      case "<>" -> Conditions.or(first, rest);
      default ->
          Conditions.or(
              Comparisons.compare(left.get(0), sign.substring(0, 1), right.get(0)),
              Conditions.and(Comparisons.compare(left.get(0), "=", right.get(0)), rest));
    };
  }

  private static Expr between(SqlBetweenOperator operator, List<Expr> args) {
    BinaryOperator<Expr> within =
        (low, high) ->
            Call.of(
                "AND",
                Types.BOOLEAN,
                Comparisons.compare(args.get(0), ">=", low),
                Comparisons.compare(args.get(0), "<=", high));
    Expr forwards = within.apply(args.get(1), args.get(2));
    return negatedIf(
        operator.isNegated(),
        operator.flag == SqlBetweenOperator.Flag.ASYMMETRIC
            ? forwards
            : Conditions.or(forwards, within.apply(args.get(2), args.get(1))));
  }

  private Expr any(List<Expr> value, String sign, SqlNode candidates) {
    if (!(candidates instanceof SqlNodeList list)) {
      return new Quantified(query.ids, value, sign, query.relation(candidates)).condition();
    }
    List<Expr> tests = list.stream().map(item -> compare(value, sign, row(item))).toList();
    boolean isSet =
        tests.size() >= SET_MIN
            && tests.stream()
                .allMatch(
                    test ->
                        test.is("=")
                            && ((Call) test).arg(0).equals(value.get(0))
                            && ((Call) test).arg(1) instanceof Literal constant
                            && constant.value() != null);
    return isSet
        ? Call.of(
            "IN",
            Types.BOOLEAN,
            Stream.concat(value.stream(), tests.stream().map(test -> ((Call) test).arg(1)))
                .toList())
        : Call.of("OR", Types.BOOLEAN, tests);
  }

  private Expr choice(SqlCase call) {
    LogicalType type = typeOf(call);
    List<Expr> args = new ArrayList<>();
    Streams.forEachPair(
        call.getWhenOperands().stream(),
        call.getThenOperands().stream(),
        (when, then) -> args.addAll(List.of(condition(when), Scalars.cast(bind(then), type))));
    args.add(
        call.getElseOperand() == null
            ? Literal.nullOf(type)
            : Scalars.cast(bind(call.getElseOperand()), type));
    return Call.of("CASE", type, args);
  }
}
