package dev.refinery.model;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the project fixes about one column of a source.
 *
 * @param column {@code a.b} names a nested field
 * @param type null leaves the type to inference
 * @param from other spellings of the field's name in raw data
 * @param patterns spellings of a date or timestamp besides ISO 8601
 */
public record Pin(
    String column,
    @Nullable PinnedType type,
    boolean required,
    List<String> from,
    List<String> patterns)
    implements Serializable {

  public static final String BASE64 = "base64";

  /** Whether its pattern is for a decimal or a time that Debezium sends without a schema. */
  public boolean hasDebeziumPattern() {
    return patterns.contains(BASE64)
        || (!patterns.isEmpty() && PinnedType.innermost(type) == PinnedType.Simple.TIME);
  }
}
