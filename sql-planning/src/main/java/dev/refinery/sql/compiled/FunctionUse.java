package dev.refinery.sql.compiled;

import com.fasterxml.jackson.databind.JsonNode;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.text.Inexact;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.functions.UserDefinedFunction;

/** Checks a plan's calls of the project's own functions. Each check throws {@link Inexact}. */
final class FunctionUse {
  private final UserFunctions functions;

  FunctionUse(UserFunctions functions) {
    this.functions = functions;
  }

  boolean isOwn(JsonNode call) {
    return functionOf(call).isPresent();
  }

  void checkRepeatable(JsonNode call) {
    if (functionOf(call).filter(function -> !function.isDeterministic()).isPresent()) {
      throw new Inexact(
          ("the function %s says that it is not deterministic, so its rows could be neither taken"
                  + " back nor verified. Make it depend on its arguments alone.")
              .formatted(nameOf(call)),
          nameOf(call));
    }
  }

  void checkAggregate(PlanNode aggregate, JsonNode call) {
    AggregateFunction<?, ?> function = (AggregateFunction<?, ?>) functionOf(call).orElseThrow();
    if (aggregate.json().path("needRetraction").asBoolean()
        && methods(function, "retract").findAny().isEmpty()) {
      throw new Inexact(
          ("the rows that it aggregates can change or go, and the function %s cannot take one back."
                  + " Give %s a method retract, which undoes accumulate.")
              .formatted(nameOf(call), function.getClass().getName()),
          nameOf(call));
    }
    // EmptyAggregate stands in for the result over no rows, and knows only null.
    if (aggregate.indexes("/grouping").isEmpty()
        && !(PlanNode.type(call.path("type")).isNullable() && isNullOverNoRows(function))) {
      throw new Inexact(
          "it uses %s without GROUP BY, which takes a function that gives null over no rows."
              .formatted(nameOf(call)),
          nameOf(call));
    }
  }

  /** Flink would find these mistakes only when it generates code, and print that code. */
  void checkKinds(PlanNode node) {
    JsonNode lateral = node.json().path("functionCall");
    if (functionOf(lateral).filter(f -> f.getKind() != FunctionKind.TABLE).isPresent()) {
      throw new ValidationException(
          nameOf(lateral) + " is not a table function, so it cannot stand in LATERAL TABLE.");
    }
    for (JsonNode call : node.json().findParents("systemName")) {
      if (!call.equals(lateral)
          && functionOf(call).filter(f -> f.getKind() == FunctionKind.TABLE).isPresent()) {
        throw new ValidationException(
            "%s is a table function. Join to it: FROM t, LATERAL TABLE(%<s(...))."
                .formatted(nameOf(call)));
      }
    }
  }

  /** The code that Flink generates for a single expression cannot pass a checked exception on. */
  void checkCondition(PlanNode node) {
    for (JsonNode call : node.json().findParents("systemName")) {
      if (functionOf(call).stream()
          .flatMap(function -> methods(function, "eval"))
          .flatMap(method -> Stream.of(method.getExceptionTypes()))
          .anyMatch(thrown -> !RuntimeException.class.isAssignableFrom(thrown))) {
        throw new Inexact(
            "the method eval of %s declares a checked exception. Throw an unchecked one."
                .formatted(nameOf(call)),
            nameOf(call));
      }
    }
  }

  private static <A> boolean isNullOverNoRows(AggregateFunction<?, A> function) {
    return function.getValue(function.createAccumulator()) == null;
  }

  private static Stream<Method> methods(UserDefinedFunction function, String name) {
    return Stream.of(function.getClass().getMethods()).filter(m -> m.getName().equals(name));
  }

  private Optional<UserDefinedFunction> functionOf(JsonNode call) {
    return functions.named(nameOf(call));
  }

  private static String nameOf(JsonNode call) {
    return call.path("systemName").asText();
  }
}
