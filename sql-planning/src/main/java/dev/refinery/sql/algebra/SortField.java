package dev.refinery.sql.algebra;

import dev.refinery.rows.SortKey;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;

/** One item of an ORDER BY. */
public record SortField(Expr value, boolean descending, boolean nullsFirst)
    implements Serializable {
  /** As in Flink, null is the least value. */
  public static SortField ascending(Expr value) {
    return new SortField(value, false, true);
  }

  public SortField reversed() {
    return new SortField(value, !descending, !nullsFirst);
  }

  public SortField with(Expr other) {
    return new SortField(other, descending, nullsFirst);
  }

  public static List<SortField> map(List<SortField> fields, UnaryOperator<Expr> mapper) {
    return fields.stream().map(field -> field.with(mapper.apply(field.value))).toList();
  }

  public static SortKey key(List<SortField> fields) {
    return new SortKey(
        fields.stream()
            .map(field -> new SortKey.Field(field.value.type(), field.descending, field.nullsFirst))
            .toList());
  }
}
