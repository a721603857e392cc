package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.flink.table.planner.calcite.FlinkTypeSystem;
import org.jspecify.annotations.Nullable;

/** Rewrites what Flink parses but cannot validate. */
final class ParseRewrites extends SqlShuttle {
  private static final int INTERVAL_DIGITS = 10;
  private static final Pattern SKIPPING_NULLS =
      Pattern.compile(
          "(?i)COUNT|SUM|AVG|MIN|MAX|MEDIAN|LISTAGG|BOOL_(OR|AND)|(STDDEV|VAR)_(POP|SAMP)|STDDEV|VARIANCE");

  private final Set<SqlParserPos> aliases;
  private final List<SqlParserPos> possibleAliases = new ArrayList<>();

  /** The names at the positions {@code aliases} stand for selected expressions. */
  ParseRewrites(Set<SqlParserPos> aliases) {
    this.aliases = aliases;
  }

  SqlNode apply(SqlNode query) {
    return requireNonNull(query.accept(this));
  }

  /** A name in GROUP BY or HAVING that begins here, and that its SELECT gives with AS. */
  Optional<SqlParserPos> aliasAt(int line, int column) {
    return possibleAliases.stream()
        .filter(name -> name.getLineNum() == line && name.getColumnNum() == column)
        .findFirst();
  }

  static SqlIntervalQualifier withDigits(SqlIntervalQualifier unit, int digits) {
    return unit.timeFrameName != null
        ? unit
        : new SqlIntervalQualifier(
            unit.getStartUnit(),
            digits,
            unit.getEndUnit(),
            unit.useDefaultFractionalSecondPrecision()
                ? RelDataType.PRECISION_NOT_SPECIFIED
                : unit.getFractionalSecondPrecision(FlinkTypeSystem.INSTANCE),
            unit.getParserPosition());
  }

  @Override
  public SqlNode visit(SqlLiteral literal) {
    if (literal instanceof SqlIntervalLiteral) {
      SqlIntervalLiteral.IntervalValue value =
          literal.getValueAs(SqlIntervalLiteral.IntervalValue.class);
      return SqlLiteral.createInterval(
          value.getSign(),
          value.getIntervalLiteral(),
          withDigits(value.getIntervalQualifier(), INTERVAL_DIGITS),
          literal.getParserPosition());
    }
    return literal;
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call.isA(Set.of(SqlKind.PIVOT, SqlKind.UNPIVOT))) {
      // A copy of it would lose its class.
      call.setOperand(0, apply(call.operand(0)));
      return call;
    } else if (call.getKind() == SqlKind.INTERVAL) {
      SqlParserPos position = call.getParserPosition();
      return SqlStdOperatorTable.MULTIPLY.createCall(
          position,
          apply(call.operand(0)),
          apply(SqlLiteral.createInterval(1, "1", call.operand(1), position)));
    } else if (call.getKind() == SqlKind.ARRAY_AGG) {
      return arrayAgg(call, Operators.ARRAY_AGG);
    } else if (call.isA(Set.of(SqlKind.IGNORE_NULLS, SqlKind.RESPECT_NULLS))
        && call.operand(0).getKind() == SqlKind.ARRAY_AGG) {
      return arrayAgg(
          call.operand(0),
          call.getKind() == SqlKind.IGNORE_NULLS
              ? Operators.ARRAY_AGG_OF_VALUES
              : Operators.ARRAY_AGG);
    }
    SqlNode node = super.visit(call);
    if (node instanceof SqlSelect select) {
      putInAliases(select);
      UsingColumns.qualifyIn(select);
    } else if (node instanceof SqlBasicCall over
        && over.getKind() == SqlKind.OVER
        && over.operand(0).getKind() == SqlKind.FILTER) {
      over.setOperand(0, withoutFilter(over.operand(0)));
    }
    return node;
  }

  /** Its ORDER BY becomes a WITHIN GROUP. */
  private SqlNode arrayAgg(SqlCall call, SqlOperator function) {
    List<SqlNode> operands = Lists.transform(call.getOperandList(), this::apply);
    SqlParserPos position = call.getParserPosition();
    if (operands.size() != 1 && !(operands.size() == 2 && operands.get(1) instanceof SqlNodeList)) {
      return function.createCall(position, operands);
    }
    SqlCall plain = function.createCall(call.getFunctionQuantifier(), position, operands.get(0));
    return operands.size() == 1
        ? plain
        : SqlStdOperatorTable.WITHIN_GROUP.createCall(position, plain, operands.get(1));
  }

  /** Under OVER, a FILTER becomes a null for the aggregate to skip. */
  private static SqlNode withoutFilter(SqlCall filtered) {
    if (!(filtered.operand(0) instanceof SqlCall call)
        || !SKIPPING_NULLS.matcher(call.getOperator().getName()).matches()) {
      return filtered;
    }
    SqlParserPos position = call.getParserPosition();
    List<SqlNode> operands = new ArrayList<>(call.getOperandList());
    SqlNode value = call.isCountStar() ? SqlLiteral.createBoolean(true, position) : operands.get(0);
    operands.set(
        0,
        SqlCase.createSwitched(
            position,
            null,
            SqlNodeList.of(filtered.<SqlNode>operand(1)),
            SqlNodeList.of(value),
            null));
    return call.getOperator().createCall(call.getFunctionQuantifier(), position, operands);
  }

  private void putInAliases(SqlSelect select) {
    Map<String, SqlNode> given = new HashMap<>();
    for (SqlNode item : select.getSelectList()) {
      if (item.getKind() == SqlKind.AS) {
        given.putIfAbsent(
            ((SqlCall) item).<SqlIdentifier>operand(1).getSimple(), SqlUtil.stripAs(item));
      }
    }
    SqlShuttle names =
        new SqlShuttle() {
          @Override
          public SqlNode visit(SqlIdentifier name) {
            SqlNode value = name.isSimple() ? given.get(name.getSimple()) : null;
            if (value != null) {
              possibleAliases.add(name.getParserPosition());
            }
            return value != null && aliases.contains(name.getParserPosition()) ? value : name;
          }

          @Override
          public @Nullable SqlNode visit(SqlCall call) {
            return call.isA(SqlKind.QUERY) ? call : super.visit(call);
          }
        };
    Optional.ofNullable(select.getGroup())
        .ifPresent(group -> select.setGroupBy((SqlNodeList) group.accept(names)));
    Optional.ofNullable(select.getHaving())
        .ifPresent(having -> select.setHaving(having.accept(names)));
  }
}
