package dev.refinery.property;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table must hold in the named columns, in any order.
 *
 * <p>An integer or an instant in milliseconds is a {@code Long}; a decimal, UTF-8 bytes and an
 * array, as JSON, are a {@code String}.
 */
public record Answer(List<String> columns, List<List<@Nullable Object>> rows) {}
