package dev.refinery.sql.engines;

import com.fasterxml.jackson.databind.JsonNode;
import dev.refinery.sql.compiled.PlanNode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Reads the expressions of Flink's plan as {@link Term}s. What it cannot, is {@link
 * Untranslatable}.
 */
final class Terms {
  /** The table's alias. */
  static final String ROW = "t";

  private final Engine engine;
  private final PlanNode input;

  private Terms(Engine engine, PlanNode input) {
    this.engine = engine;
    this.input = input;
  }

  /** A column of a node that works row by row. */
  static Term column(Engine engine, PlanNode node, int index) {
    if (node.kind().equals("table-source-scan")) {
      RowType.RowField field = node.columns().getFields().get(index);
      return new Term(engine, ROW + "." + engine.quote(field.getName()), field.getType());
    }
    return node.kind().equals("calc")
        ? new Terms(engine, node.input()).of(node.json().path("projection").get(index))
        : column(engine, node.input(), index);
  }

  private Term of(JsonNode expression) {
    return switch (expression.path("kind").asText()) {
      case "INPUT_REF" -> column(engine, input, expression.path("inputIndex").asInt());
      case "FIELD_ACCESS" -> field(of(expression.path("expr")), expression.path("name").asText());
      case "LITERAL" -> literal(expression, typeOf(expression));
      default -> call(expression);
    };
  }

  private Term field(Term struct, String name) {
    RowType fields = (RowType) struct.type();
    return struct.with(
        struct.sql() + "." + engine.quote(name), fields.getTypeAt(fields.getFieldIndex(name)));
  }

  private Term call(JsonNode call) {
    String function = PlanNode.function(call);
    JsonNode operands = call.path("operands");
    if (!call.has("internalName")) {
      throw new Untranslatable(function);
    } else if (function.equals("SEARCH")) {
      return search(of(operands.get(0)), operands.get(1));
    }
    List<Term> terms = new ArrayList<>();
    List<JsonNode> constants = new ArrayList<>();
    for (JsonNode operand : operands) {
      if (operand.has("symbol")) {
        function += " " + operand.path("value").asText();
      } else {
        terms.add(of(operand));
        constants.add(operand.path("value"));
      }
    }
    return new Call(engine, function, terms, constants, typeOf(call)).term();
  }

  /** The planner folds IN, BETWEEN and runs of comparisons into a set of ranges. */
  private Term search(Term value, JsonNode set) {
    LogicalType type = typeOf(set);
    List<String> ranges = new ArrayList<>();
    for (JsonNode range : set.at("/sarg/ranges")) {
      List<String> bounds = new ArrayList<>();
      JsonNode lower = range.path("lower");
      JsonNode upper = range.path("upper");
      if (range.isEmpty()) {
        bounds.add(value.sql() + " = " + value.sql());
      } else if (lower.equals(upper)) {
        bounds.add(Call.compare(value, "=", literal(lower, type)));
      } else {
        if (!lower.isMissingNode()) {
          bounds.add(Call.compare(value, isOpen(lower) ? ">" : ">=", literal(lower, type)));
        }
        if (!upper.isMissingNode()) {
          bounds.add(Call.compare(value, isOpen(upper) ? "<" : "<=", literal(upper, type)));
        }
      }
      ranges.add(String.join(" AND ", bounds));
    }
    String within =
        ranges.isEmpty() ? value.sql() + " <> " + value.sql() : String.join(" OR ", ranges);
    String forNull = set.at("/sarg/nullAs").asText();
    return value.with(
        forNull.equals("UNKNOWN")
            ? "(" + within + ")"
            : "coalesce(" + within + ", " + forNull + ")",
        new BooleanType());
  }

  private static boolean isOpen(JsonNode bound) {
    return bound.path("boundType").asText().equals("OPEN");
  }

  private Term literal(JsonNode literal, LogicalType type) {
    String text = literal.path("value").asText();
    if (!literal.hasNonNull("value")) {
      return new Term(engine, engine.cast("NULL", type), type);
    }
    String sql =
        switch (type.getTypeRoot()) {
          case BOOLEAN -> text;
          case CHAR, VARCHAR -> engine.text(text);
          case INTEGER -> text.startsWith("-") ? engine.cast(text, type) : text;
          case TINYINT, SMALLINT, BIGINT -> engine.cast(text, type);
          case DECIMAL -> engine.cast(engine.text(new BigDecimal(text).toPlainString()), type);
          case DOUBLE, DATE, TIMESTAMP_WITHOUT_TIME_ZONE -> engine.cast(engine.text(text), type);
          default -> throw new Untranslatable("a constant " + type.copy(true).asSummaryString());
        };
    return new Term(engine, sql, type);
  }

  /** SQL cannot spell the type of the empty string. */
  private static LogicalType typeOf(JsonNode expression) {
    JsonNode type = expression.path("type");
    return type.path("type").asText().endsWith("CHAR")
        ? VarCharType.ofEmptyLiteral()
        : PlanNode.type(type);
  }
}
