package dev.refinery.schemas.fields;

import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.Scalar;
import dev.refinery.schemas.values.ValueType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.DecimalType;

/** The pins that fit an {@code order_by} that came out as text, where 9 is higher than 10. */
public final class OrderPins {
  /** Narrowest first. */
  private static final List<Kind> KINDS =
      List.of(Kind.BIGINT, Kind.DECIMAL, Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT);

  private static final int SCALE_MAX = 18;
  private static final int SPELLINGS_SAMPLED = 10_000;

  private final Map<Kind, Long> fitting = new EnumMap<>(Kind.class);
  private final DateSpellings spellings = new DateSpellings("");
  private long values;
  private int scale;

  public void see(Scalar value) throws Fault {

    if (values++ < SPELLINGS_SAMPLED) {
      spellings.see(value.trimmed());
    }
    BigDecimal number = value.number();
    if (number != null && number.scale() <= SCALE_MAX) {
      scale = Math.max(scale, number.scale());
    }
    boolean zoned = value.kinds() == Kind.INSTANT.bit();
    for (Kind kind : zoned ? List.of(Kind.INSTANT) : KINDS) {
      if (value.asSpelled(type(kind), true, null) != null) {
        fitting.merge(kind, 1L, Long::sum);
      }
    }
  }

  /** It quotes no value, as a deployed job posts it in a table's properties. */
  public Traits.Doubt doubt(String orderBy) {
    List<String> pins = new ArrayList<>();
    Optional<Kind> best =
        KINDS.stream()
            .filter(kind -> count(kind) > 0 && 2 * count(kind) >= values)
            .reduce((narrow, wide) -> count(wide) > count(narrow) ? wide : narrow);
    if (best.isPresent()) {
      long others = values - count(best.get());
      pins.add(
          pin(orderBy, Misfit.inYaml(type(best.get()).toString()))
              + (others == 0 ? "" : ", which rejects " + others + " of its " + values + " values"));
    } else if (spellings.misfit().isEmpty()) {
      spellings.pins().forEach(pin -> pins.add(pin(orderBy, DateSpellings.inYaml(pin))));
    }
    pins.add(pin(orderBy, "string") + " for the order of text");
    return new Traits.Doubt(
        "order_by",
        "a pin of its order_by, %s, which is text. As text, 9 is higher than 10. Add %s."
            .formatted(orderBy, String.join("; or ", pins)));
  }

  private long count(Kind kind) {
    return fitting.getOrDefault(kind, 0L);
  }

  private ValueType type(Kind kind) {
    return kind == Kind.DECIMAL
        ? ValueType.decimal(DecimalType.MAX_PRECISION, scale)
        : ValueType.of(kind);
  }

  private static String pin(String column, String type) {
    return "columns: {%s: %s}".formatted(Misfit.inYaml(column), type);
  }
}
