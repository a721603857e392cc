package dev.refinery.sql.algebra;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import dev.refinery.rows.RowValues;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * Prints plans. Columns go by their position in a relation's inputs, so that the text depends on
 * what is worked out, and on neither names nor the way in which the SQL was written.
 */
public final class PlanText {
  private final IdentityHashMap<Relation, String> digests = new IdentityHashMap<>();

  /** A line for each relation, above its inputs. */
  public static String of(Relation plan) {
    return line(plan)
        + "\n"
        + plan.inputs().stream().map(input -> of(input).indent(2)).collect(joining());
  }

  /** Equal for relations that have the same rows because they are made in the same way. */
  public String digest(Relation relation) {
    String digest = digests.get(relation);
    if (digest == null) {
      String text = line(relation) + Lists.transform(relation.inputs(), this::digest);
      digest = Hashing.murmur3_128().hashUnencodedChars(text).toString();
      digests.put(relation, digest);
    }
    return digest;
  }

  private static String line(Relation relation) {
    List<Column> input =
        relation.inputs().stream().flatMap(each -> each.columns().stream()).toList();
    String own = all(relation.exprs(), expr -> expr(expr, input));
    if (relation instanceof Relation.Scan scan) {
      own =
          "%s.%s %s"
                  .formatted(
                      scan.namespace(),
                      scan.table(),
                      all(
                          scan.columns(),
                          column -> "`" + scan.names().get(column) + "` " + type(column.type())))
              + " "
              + scan.guarantees();
    } else if (relation instanceof Relation.Values values) {
      own =
          all(values.columns(), column -> type(column.type()))
              + " "
              + all(values.rows(), row -> "(" + all(row, value -> expr(value, input)) + ")");
    } else if (relation instanceof Relation.Unnest unnest) {
      own += unnest.outer() ? " outer" : "";
    } else if (relation instanceof Relation.Join join) {
      own = join.type() + " " + own;
    } else if (relation instanceof Relation.Aggregate aggregate) {
      own =
          all(aggregate.calls().values(), call -> call(call, input))
              + " by "
              + all(aggregate.keys().values(), key -> expr(key, input));
    } else if (relation instanceof Relation.Window window) {
      own =
          "%s by %s order %s ties %s%s"
              .formatted(
                  all(
                      window.calls().values(),
                      each -> call(each.call(), input) + " " + frame(each.frame())),
                  all(window.partition(), key -> expr(key, input)),
                  order(window.order(), input),
                  order(window.ties(), input),
                  window.limit() == Relation.Window.UNLIMITED ? "" : " limit " + window.limit());
    }
    return (relation.getClass().getSimpleName() + " " + own).strip();
  }

  private static String frame(Frame frame) {
    return "%s %s..%s"
        .formatted(
            frame.rows() ? "rows" : "range",
            Objects.toString(frame.start(), ""),
            Objects.toString(frame.end(), ""));
  }

  private static String call(AggregateCall call, List<Column> input) {
    return "%s(%s%s%s%s)::%s"
        .formatted(
            call.function().name(),
            call.distinct() ? "distinct " : "",
            all(call.args(), arg -> expr(arg, input)),
            call.order().isEmpty() ? "" : " order " + order(call.order(), input),
            call.filter().equals(Literal.TRUE) ? "" : " where " + expr(call.filter(), input),
            type(call.type()));
  }

  private static String order(List<SortField> fields, List<Column> input) {
    return all(
        fields,
        field ->
            expr(field.value(), input)
                + (field.descending() ? " desc" : "")
                + (field.nullsFirst() ? "" : " nulls last"));
  }

  /** Over rows of these columns. */
  public static String expr(Expr expr, List<Column> input) {
    if (expr instanceof Column column) {
      return input.contains(column) ? "$" + input.indexOf(column) : "outer" + column.id();
    } else if (expr instanceof Call call) {
      return "%s(%s)%s"
          .formatted(
              call.name(),
              all(call.args(), arg -> expr(arg, input)),
              call.type().equals(Types.BOOLEAN) ? "" : "::" + type(call.type()));
    } else if (expr instanceof Literal literal) {
      return RowValues.toJson(RowValues.toJava(literal.type(), literal.value()))
          + "::"
          + type(literal.type());
    }
    return "(" + of(((Subquery) expr).query()) + ")";
  }

  private static String type(LogicalType type) {
    return type.asSummaryString();
  }

  private static <T> String all(Collection<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(", "));
  }
}
