package dev.refinery.property;

import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The documented data rules, applied to one source's records in plain Java. */
final class SourceRules {
  static final List<String> POSITION =
      List.of("_kafka_partition", "_kafka_offset", "_kafka_timestamp");

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<String, List<String>> COLUMNS =
      Map.of(
          "orders",
          List.of(
              "id",
              "revision",
              "customer_id",
              "parent_id",
              "status",
              "qty",
              "weight",
              "price",
              "tags"),
          "customers",
          List.of("id", "region", "tier"),
          "clicks",
          List.of("customer_id", "order_id", "page", "dwell"));
  private static final Comparator<Decoded> NEWEST =
      Comparator.comparing(Decoded::revision, nullsFirst(naturalOrder()))
          .thenComparingLong(Decoded::highestTimestamp)
          .thenComparingInt(each -> each.record().partition())
          .thenComparingLong(each -> each.record().offset());

  private final String source;
  private final boolean keyed;
  private final List<Decoded> decoded = new ArrayList<>();
  private final List<List<@Nullable Object>> rejects = new ArrayList<>();

  /** For a tombstone, {@code fields} has the key alone. */
  private record Decoded(
      Produced record, JsonNode fields, @Nullable Long revision, long highestTimestamp) {
    long id() {
      return fields.path("id").asLong();
    }

    boolean deletes() {
      return record.value() == null || fields.path("status").asText().equals("void");
    }
  }

  /** Takes the source's records, in the order of their offsets within each partition. */
  SourceRules(String source, List<Produced> records) {
    this.source = source;
    keyed = COLUMNS.get(source).contains("id");
    Map<Integer, Long> highestTimestamps = new HashMap<>();
    for (Produced record : records) {
      long highest = highestTimestamps.merge(record.partition(), record.timestamp(), Math::max);
      Optional<JsonNode> parsed = parse(record.value() == null ? record.key() : record.value());
      Optional<String> fault = parsed.isEmpty() ? Optional.of("malformed") : fault(parsed.get());
      if (fault.isPresent()) {
        rejects.add(positioned(Stream.of(source, fault.get(), "reject"), record));
      } else {
        decoded.add(new Decoded(record, parsed.get(), revision(record, parsed.get()), highest));
      }
    }
  }

  Answer table() {
    List<String> columns = COLUMNS.get(source);
    return new Answer(
        Stream.concat(columns.stream(), POSITION.stream()).toList(),
        (keyed ? winners() : decoded.stream())
            .map(
                each ->
                    positioned(
                        columns.stream().map(name -> value(each.fields(), name)), each.record()))
            .toList());
  }

  /** Rows of source, rule, action and position. */
  List<List<@Nullable Object>> rejects() {
    return rejects;
  }

  static List<@Nullable Object> positioned(Stream<?> values, Produced record) {
    return Stream.<@Nullable Object>concat(
            values, Stream.of((long) record.partition(), record.offset(), record.timestamp()))
        .toList();
  }

  private Stream<Decoded> winners() {
    Map<Long, Decoded> winners = new HashMap<>();
    decoded.forEach(each -> winners.merge(each.id(), each, BinaryOperator.maxBy(NEWEST)));
    return winners.values().stream().filter(each -> !each.deletes());
  }

  private static boolean isBareDelete(JsonNode fields) {
    return fields.path("status").asText().equals("void") && !fields.hasNonNull("revision");
  }

  /** A tombstone, or a delete without one, takes its key's highest revision in its partition. */
  private @Nullable Long revision(Produced record, JsonNode fields) {
    if (record.value() != null && !isBareDelete(fields)) {
      return (Long) value(fields, "revision");
    }
    return decoded.stream()
        .filter(earlier -> earlier.record().partition() == record.partition())
        .filter(earlier -> earlier.id() == fields.path("id").asLong())
        .map(Decoded::revision)
        .filter(Objects::nonNull)
        .max(naturalOrder())
        .orElse(null);
  }

  private Optional<String> fault(JsonNode fields) {
    if (fields.path("id").isFloatingPointNumber()
        || fields.path("order_id").isFloatingPointNumber()) {
      return Optional.of("misfit");
    }
    if (keyed && !fields.hasNonNull("id")) {
      return Optional.of("null_key");
    }
    return fields.path("qty").asLong() < 0 && !isBareDelete(fields)
        ? Optional.of("counted")
        : Optional.empty();
  }

  private static @Nullable Object value(JsonNode fields, String column) {
    if (!fields.hasNonNull(column)) {
      return null;
    }
    JsonNode value = fields.get(column);
    return switch (column) {
      case "status", "region", "page" -> value.textValue();
      case "weight", "dwell" -> value.doubleValue();
      case "price" -> value.decimalValue().setScale(2).toPlainString();
      case "tags" -> value.toString();
      default -> value.longValue();
    };
  }

  private static Optional<JsonNode> parse(@Nullable String json) {
    try {
      return Optional.of(JSON.readTree(json));
    } catch (JsonProcessingException e) {
      return Optional.empty();
    }
  }
}
