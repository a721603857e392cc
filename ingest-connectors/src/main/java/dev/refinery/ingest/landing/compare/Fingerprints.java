package dev.refinery.ingest.landing.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.refinery.model.Source;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.fields.ColumnLayout;
import dev.refinery.schemas.fields.FieldPath;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.LandingHeaders;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Hashes records by what they mean for a source's table, however their file spells that. */
public final class Fingerprints {
  private static final HashFunction HASH = Hashing.murmur3_128();

  enum Kind {
    ROW,
    /** It has a key but no {@code order_by} value, so its place among the key's rows may count. */
    UNORDERED,
    TRUNCATE,
    /** It has no key that can be read. */
    REJECT,
    /** It is no data, like a row of totals. */
    NOTHING;

    boolean hasKey() {
      return this == ROW || this == UNORDERED;
    }
  }

  /**
   * One record's hashes.
   *
   * @param slot of its key and {@code order_by} value: of the records that share it, the last wins
   */
  public record Fingerprint(Kind kind, long key, long slot, long whole) {}

  private final RecordDecoder decoder;
  private final List<FieldPath> key;
  private final Optional<FieldPath> order;

  /** The inference must have settled on all the records. */
  public Fingerprints(Source source, SchemaInference inference) {
    RowType columns = inference.columns();
    decoder = new RecordDecoder(source, columns, inference.traits());
    RowType pinned = ColumnLayout.withPins(source, columns);
    key = source.key().stream().flatMap(name -> FieldPath.find(pinned, name).stream()).toList();
    order = Optional.ofNullable(source.orderBy()).flatMap(name -> FieldPath.find(pinned, name));
  }

  public Fingerprint of(
      byte @Nullable [] kafkaKey, byte @Nullable [] value, LandingHeaders landing) {
    Decoded decoded = decoder.decode(kafkaKey, value, landing);
    RowData row = rowOf(decoded);
    Hasher whole = HASH.newHasher();
    if (row == null) {
      put(kafkaKey, whole);
      put(value, whole);
      long hash = whole.putBoolean(landing.leftOut() == null).hash().asLong();
      Kind kind =
          decoded instanceof Decoded.Truncate
              ? Kind.TRUNCATE
              : decoded instanceof Decoded.Nothing ? Kind.NOTHING : Kind.REJECT;
      // A dump's Avro is not decoded here, but its Kafka key tells which records belong together.
      long slot = kafkaKey == null ? hash : HASH.hashBytes(kafkaKey).asLong();
      return new Fingerprint(kind, slot, slot, hash);
    }
    put(row, whole);
    whole.putBoolean(decoded instanceof Decoded.Tombstone);
    if (decoded instanceof Decoded.Change change) {
      whole.putBoolean(change.after() == null);
      put(change.delete() == null ? null : rowOf(change.delete()), whole);
      put(change.unavailable() + " " + change.times(), whole);
    }
    Hasher ofKey = HASH.newHasher();
    key.forEach(part -> put(part.get(row), ofKey));
    long keyHash = ofKey.hash().asLong();
    Object orderValue = order.map(path -> path.get(row)).orElse(null);
    Hasher slot = HASH.newHasher().putLong(keyHash);
    put(orderValue, slot);
    boolean unordered = order.isPresent() && (orderValue == null || isDelete(decoded));
    return new Fingerprint(
        unordered ? Kind.UNORDERED : Kind.ROW,
        keyHash,
        slot.hash().asLong(),
        whole.hash().asLong());
  }

  /** The key of a record that has one, for a message. */
  public String keyOf(byte @Nullable [] kafkaKey, byte @Nullable [] value, LandingHeaders landing) {
    RowData row = Objects.requireNonNull(rowOf(decoder.decode(kafkaKey, value, landing)));
    return key.stream()
        .map(part -> String.join(".", part.names()) + " = " + shown(part, part.get(row)))
        .collect(joining(", "));
  }

  private static String shown(FieldPath part, @Nullable Object value) {
    return value instanceof Integer days && part.type().is(LogicalTypeRoot.DATE)
        ? LocalDate.ofEpochDay(days).toString()
        : value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  private static boolean isDelete(Decoded decoded) {
    return decoded instanceof Decoded.Change change && change.after() == null;
  }

  private static @Nullable RowData rowOf(@Nullable Decoded decoded) {
    if (decoded instanceof Decoded.Row row) {
      return GenericRowData.of(row.values());
    } else if (decoded instanceof Decoded.Tombstone delete) {
      return GenericRowData.of(delete.values());
    } else if (decoded instanceof Decoded.Change change) {
      return rowOf(change.after() == null ? change.delete() : change.after());
    }
    return null;
  }

  /** Takes one of Flink's internal values. */
  private static void put(@Nullable Object value, Hasher hasher) {
    hasher.putBoolean(value == null);
    if (value instanceof GenericRowData row) {
      for (int i = 0; i < row.getArity(); i++) {
        put(row.getField(i), hasher);
      }
    } else if (value instanceof GenericArrayData array) {
      hasher.putInt(array.size());
      for (Object element : array.toObjectArray()) {
        put(element, hasher);
      }
    } else if (value instanceof GenericMapData map) {
      put(map.keyArray(), hasher);
      put(map.valueArray(), hasher);
    } else if (value instanceof Long number) {
      hasher.putLong(number);
    } else if (value != null) {
      byte[] bytes = value instanceof byte[] given ? given : value.toString().getBytes(UTF_8);
      hasher.putInt(bytes.length).putBytes(bytes);
    }
  }
}
