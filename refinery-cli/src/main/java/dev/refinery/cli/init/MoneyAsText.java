package dev.refinery.cli.init;

import dev.refinery.model.NumberPattern;
import dev.refinery.model.Pin;
import java.math.BigDecimal;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A column that is named like money and is text, perhaps only for its separators of thousands. */
final class MoneyAsText {
  private final Map<NumberPattern, NumberRange> readings = new EnumMap<>(NumberPattern.class);

  MoneyAsText(String name) {
    for (NumberPattern pattern : NumberPattern.values()) {
      readings.put(pattern, new NumberRange(name, true));
    }
  }

  void add(String text) {
    readings.keySet().removeIf(pattern -> pattern.plain(text) == null);
    readings.forEach((pattern, range) -> range.add(new BigDecimal(pattern.plain(text))));
  }

  /** Only where a single pattern reads every value. */
  Optional<Pin> pin(String path) {
    return readings.entrySet().stream()
        .filter(any -> readings.size() == 1)
        .findFirst()
        .flatMap(
            reading ->
                reading
                    .getValue()
                    .pin()
                    .map(
                        type ->
                            new Pin(
                                path,
                                type,
                                false,
                                List.of(),
                                List.of(reading.getKey().example()))));
  }
}
