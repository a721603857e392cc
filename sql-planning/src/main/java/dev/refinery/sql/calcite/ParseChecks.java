package dev.refinery.sql.calcite;

import dev.refinery.sql.text.Inexact;
import dev.refinery.sql.text.SqlWords;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUserDefinedTypeNameSpec;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** Refuses what the validator would not finish with, or could not explain. */
final class ParseChecks {

  /** Writing a query out may make it ten times as large, and add this many nodes. */
  private static final double GROWTH_MAX = 200_000;

  /** The validator runs out of stack before this. */
  private static final int CHAIN_MAX = 4000;

  /** The parser shares the value of a simple CASE between its branches. */
  private final IdentityHashMap<SqlNode, Double> sizes = new IdentityHashMap<>();

  private ParseChecks() {}

  /** Comes before the parser, whose time grows with the square of a chain of operators. */
  static void checkChains(String sql) {
    Deque<Integer> outer = new ArrayDeque<>();
    int operators = 0;
    for (SqlWords.Token token : SqlWords.tokens(sql)) {
      switch (token.text().toUpperCase(Locale.ROOT)) {
        case "AND", "OR", "+", "-", "*", "/", "|" -> operators++;
        case ",", "WHEN", "THEN", "SELECT" -> operators = 0;
        case "(" -> {
          outer.push(operators);
          operators = 0;
        }
        case ")" -> operators = outer.isEmpty() ? 0 : outer.pop();
        default -> {}
      }
      if (operators > CHAIN_MAX) {
        throw Inexact.tooDeep();
      }
    }
  }

  static void check(SqlNode query) {
    ParseChecks checks = new ParseChecks();
    if (checks.size(query) > 10.0 * checks.sizes.size() + GROWTH_MAX) {
      throw new Inexact(
          "it is too large once it is written out, as each level of CASE, NULLIF or IN, and each"
              + " column of a CUBE, multiplies it. Make tables of its parts.",
          "CUBE",
          "NULLIF",
          "CASE",
          "IN");
    }
  }

  /**
   * About how many nodes it has once all shorthands are written out. Each is checked on the way.
   */
  private double size(@Nullable SqlNode node) {
    if (node == null) {
      return 0;
    }
    Double known = sizes.get(node);
    if (known != null) {
      return known;
    }
    requireSound(node);
    List<SqlNode> parts =
        node instanceof SqlCall call
            ? call.getOperandList()
            : node instanceof SqlNodeList list ? list : List.of();
    double size = 1;
    for (int i = 0; i < parts.size(); i++) {
      size += size(parts.get(i)) * (node instanceof SqlCall call ? copies(call, i) : 1);
    }
    sizes.put(node, size);
    return size;
  }

  /** How often an operand is repeated, weighted by what that costs the planner. */
  private static double copies(SqlCall call, int operand) {
    if (call instanceof SqlSelect select && select.getGroup() != null) {
      return select.getGroup().stream()
          .mapToDouble(ParseChecks::groupings)
          .reduce(1, (a, b) -> a * b);
    } else if (call.isA(Set.of(SqlKind.IN, SqlKind.NOT_IN, SqlKind.SOME, SqlKind.ALL))) {
      return call.operand(operand).isA(SqlKind.QUERY) ? 4 : 1;
    }
    return operand < call.operandCount() - 1
            && Set.of("NULLIF", "COALESCE").stream()
                .anyMatch(call.getOperator().getName()::equalsIgnoreCase)
        ? 2.5
        : 1;
  }

  private static double groupings(SqlNode item) {
    return switch (item.getKind()) {
      case CUBE -> Math.pow(2, ((SqlCall) item).operandCount());
      case ROLLUP -> ((SqlCall) item).operandCount() + 1;
      case GROUPING_SETS ->
          ((SqlCall) item).getOperandList().stream().mapToDouble(ParseChecks::groupings).sum();
      default -> 1;
    };
  }

  private static void requireSound(SqlNode node) {
    if (node instanceof SqlDynamicParam) {
      throw mistake(
          node, "there are no parameters. Write the value in place of the question mark.");
    } else if (node instanceof SqlDataTypeSpec type
        && type.getTypeNameSpec() instanceof SqlUserDefinedTypeNameSpec) {
      throw mistake(
          node,
          "there is no type %s. Some that there are: STRING, INT, BIGINT, DOUBLE, DECIMAL(10, 2), BOOLEAN, DATE, TIMESTAMP."
              .formatted(type.getTypeName()));
    } else if (node instanceof SqlSelect select
        && select.getFrom() == null
        && select.getSelectList().stream()
            .anyMatch(item -> item instanceof SqlIdentifier name && name.isStar())) {
      throw mistake(node, "* needs a FROM.");
    } else if (node.getKind() == SqlKind.OVER
        && ((SqlCall) node).operand(0).getKind() == SqlKind.WITHIN_GROUP) {
      throw mistake(
          node,
          "WITHIN GROUP cannot have OVER. Write PERCENTILE(x, 0.5) OVER (...), or put the order in"
              + " the OVER with its frame.");
    }
  }

  private static ValidationException mistake(SqlNode node, String sentence) {
    SqlParserPos at = node.getParserPosition();
    return new ValidationException(
        "At line %s, column %s: %s".formatted(at.getLineNum(), at.getColumnNum(), sentence));
  }
}
