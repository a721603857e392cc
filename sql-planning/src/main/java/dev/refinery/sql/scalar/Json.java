package dev.refinery.sql.scalar;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Types;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.flink.table.api.JsonExistsOnError;
import org.apache.flink.table.api.JsonValueOnEmptyOrError;
import org.apache.flink.table.api.TableRuntimeException;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.functions.SqlJsonUtils;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** The functions of JSON text that Flink gets wrong. Paths are Flink's. */
final class Json {
  private static final Pattern CLAUSE = Pattern.compile("(NULL|ERROR|DEFAULT) (EMPTY|ERROR)");
  private static final ObjectReader WHOLE =
      new ObjectMapper().reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** A path that finds no value. */
  private enum Outcome {
    EMPTY,
    ERROR
  }

  private Json() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    if (!call.name().contains("JSON") || args.isEmpty() || !Types.isText(call.arg(0).type())) {
      return null;
    } else if (call.name().matches("JSON_(VALUE|QUERY|EXISTS)\\b.*")) {
      Literal.text(call.arg(1)).ifPresent(Json::checkPath);
      return call.name().startsWith("JSON_VALUE") ? value(call, args) : null;
    } else if (call.is("JSON_QUOTE")) {
      return Args.strict(args, a -> TextNode.valueOf(a.text(0)).toString());
    } else if (!call.name().startsWith("IS ")) {
      return null;
    }
    String kind = call.name().substring(call.name().lastIndexOf(' ') + 1);
    boolean negated = call.name().startsWith("IS NOT");
    return row -> is(parse(args.get(0).of(row)), kind) != negated;
  }

  private static JsonNode parse(@Nullable Object text) {
    try {
      return text == null ? MissingNode.getInstance() : WHOLE.readTree(text.toString());
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  private static boolean is(JsonNode json, String kind) {
    return switch (kind) {
      case "OBJECT" -> json.isObject();
      case "ARRAY" -> json.isArray();
      case "SCALAR" -> json.isValueNode();
      default -> !json.isMissingNode();
    };
  }

  /** Flink takes a path that is none as one that finds nothing. */
  private static void checkPath(String path) {
    try {
      SqlJsonUtils.jsonExists("{}", path, JsonExistsOnError.ERROR);
    } catch (TableRuntimeException e) {
      if (String.valueOf(e.getMessage()).startsWith("Illegal jsonpath spec")) {
        throw new RowFailure("'%s' is no JSON path, such as '$.items[0].price'".formatted(path));
      }
    }
  }

  /** A value of another kind than RETURNING names is an error in the sense of ON ERROR. */
  private static Eval value(Call call, List<Eval> args) {
    List<Eval> typed = Casts.all(call, args, i -> i < 2 ? Types.STRING : call.type());
    Eval.Unary cast = Casts.implicit(Types.STRING, call.type());
    Eval onEmpty = clause(call, typed, Outcome.EMPTY);
    Eval onError = clause(call, typed, Outcome.ERROR);
    Eval found =
        Eval.strict(
            typed.get(0),
            typed.get(1),
            (json, path) ->
                SqlJsonUtils.jsonValue(
                    json.toString(),
                    path.toString(),
                    JsonValueOnEmptyOrError.DEFAULT,
                    Outcome.EMPTY,
                    JsonValueOnEmptyOrError.DEFAULT,
                    Outcome.ERROR));
    return row -> {
      Object value = found.of(row);
      if (value != null && !(value instanceof Outcome)) {
        try {
          return cast.apply(StringData.fromString(value.toString()));
        } catch (RowFailure e) {
          // A number that is too large must not pass for a missing one, unless the user says so.
          if (onError == null
              && value instanceof Number
              && call.type().is(LogicalTypeFamily.NUMERIC)) {
            throw e;
          }
        }
      }
      Eval instead = value == Outcome.EMPTY ? onEmpty : onError;
      return value == null || instead == null ? null : instead.of(row);
    };
  }

  /** What the call says ON that outcome, if anything. Each DEFAULT has an argument. */
  private static @Nullable Eval clause(Call call, List<Eval> args, Outcome outcome) {
    int next = 2;
    for (MatchResult clause : CLAUSE.matcher(call.name()).results().toList()) {
      Eval instead =
          switch (clause.group(1)) {
            case "NULL" -> row -> null;
            case "DEFAULT" -> args.get(next++);
            default ->
                row -> {
                  throw new RowFailure(
                      "JSON_VALUE finds no %s at %s in %s"
                          .formatted(call.type(), args.get(1).of(row), args.get(0).of(row)));
                };
          };
      if (clause.group(2).equals(outcome.name())) {
        return instead;
      }
    }
    return null;
  }
}
