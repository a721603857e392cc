package dev.refinery.cli.init;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.math.DoubleMath;
import dev.refinery.model.Pin;
import dev.refinery.rows.RowValues;
import dev.refinery.schemas.fields.DateSpellings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/** What all the rows of a source show about its columns. */
final class Figures {
  private static final int VALUES_KEPT = 2_000;
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private final RowType columns;
  private final Map<List<Integer>, Uniqueness> keys = new LinkedHashMap<>();
  private final Map<Integer, Set<Long>> values = new HashMap<>();
  private final Map<String, NumberRange> numbers = new LinkedHashMap<>();
  private final Map<String, DateSpellings> dates = new LinkedHashMap<>();
  private final Map<String, MoneyAsText> money = new LinkedHashMap<>();
  private final Map<Integer, Consumer<Object>> watchers = new HashMap<>();

  /** Types that a file has {@code declared} are left as they are. */
  Figures(RowType columns, List<KeyCandidate> candidates, boolean declared) {
    this.columns = columns;
    candidates.forEach(candidate -> keys.put(positions(candidate.columns()), new Uniqueness()));
    for (int i = 0; i < columns.getFieldCount(); i++) {
      int position = i;
      String name = columns.getFieldNames().get(i);
      if (columns.getTypeAt(i) instanceof VarCharType
          || (canIdentify(columns.getTypeAt(i)) && NameHints.isIdentifier(name))) {
        values.put(i, new HashSet<>());
      }
      if (!declared) {
        watcher(name, name, columns.getTypeAt(i)).ifPresent(it -> watchers.put(position, it));
      }
    }
  }

  static boolean canIdentify(LogicalType type) {
    return type.isAnyOf(
            LogicalTypeRoot.INTEGER,
            LogicalTypeRoot.BIGINT,
            LogicalTypeRoot.DOUBLE,
            LogicalTypeRoot.VARCHAR)
        || (type instanceof DecimalType decimal && decimal.getScale() == 0);
  }

  /** Passes on the numbers and texts in a value, at any depth, that may get a pin. */
  private Optional<Consumer<Object>> watcher(String path, String name, LogicalType type) {
    if (type instanceof ArrayType array && array.getElementType() instanceof RowType struct) {
      return watcher(path, name, struct)
          .map(
              inner ->
                  value -> {
                    ArrayData items = (ArrayData) value;
                    IntStream.range(0, items.size())
                        .filter(i -> !items.isNullAt(i))
                        .forEach(i -> inner.accept(items.getRow(i, struct.getFieldCount())));
                  });
    } else if (type instanceof RowType struct) {
      RowData.FieldGetter[] getters = RowValues.getters(struct);
      List<Consumer<Object>> inner = new ArrayList<>();
      for (int i = 0; i < getters.length; i++) {
        RowData.FieldGetter getter = getters[i];
        String field = struct.getFieldNames().get(i);
        if (!name.contains(".") && !field.contains(".")) {
          watcher(path + "." + field, field, struct.getTypeAt(i))
              .ifPresent(
                  it ->
                      inner.add(
                          value ->
                              Optional.ofNullable(getter.getFieldOrNull((RowData) value))
                                  .ifPresent(it)));
        }
      }
      return inner.isEmpty()
          ? Optional.empty()
          : Optional.of(value -> inner.forEach(it -> it.accept(value)));
    }
    if (type instanceof VarCharType) {
      Consumer<String> asDate = dates.computeIfAbsent(path, DateSpellings::new)::see;
      Consumer<String> texts =
          NameHints.isMoney(name, true)
              ? asDate.andThen(money.computeIfAbsent(path, unused -> new MoneyAsText(name))::add)
              : asDate;
      return Optional.of(value -> texts.accept(value.toString()));
    }
    boolean doubles = type instanceof DoubleType;
    if ((doubles || type instanceof BigIntType)
        && (NameHints.isMoney(name, doubles) || (doubles && NameHints.isIdentifier(name)))) {
      NumberRange range = numbers.computeIfAbsent(path, unused -> new NumberRange(name, doubles));
      return Optional.of(value -> range.add((Number) value));
    }
    return Optional.empty();
  }

  /** Takes Flink's internal values, one for each column. */
  void add(Object[] row) {
    keys.forEach((positions, uniqueness) -> uniqueness.add(hash(row, positions)));
    values.forEach(
        (position, seen) -> {
          if (seen.size() < VALUES_KEPT) {
            Optional.ofNullable(hash(row[position])).ifPresent(seen::add);
          }
        });
    watchers.forEach((position, watcher) -> Optional.ofNullable(row[position]).ifPresent(watcher));
  }

  private static @Nullable Long hash(Object[] row, List<Integer> positions) {
    long hash = 0;
    for (int position : positions) {
      Long part = hash(row[position]);
      if (part == null) {
        return null;
      }
      hash = hash * MIXER + part;
    }
    return hash;
  }

  /** Equal whole numbers have one hash, whatever their types. A blank or a fraction has none. */
  private static @Nullable Long hash(@Nullable Object value) {
    if (value instanceof Number number) {
      return value instanceof Double real && !DoubleMath.isMathematicalInteger(real)
          ? null
          : number.longValue();
    } else if (value instanceof DecimalData whole
        && whole.toBigDecimal().toBigInteger().bitLength() < Long.SIZE) {
      return whole.toUnscaledLong();
    }
    String text = Objects.toString(value, "");
    return text.isBlank() ? null : Hashing.farmHashFingerprint64().hashString(text, UTF_8).asLong();
  }

  /** Of a candidate's columns. */
  Uniqueness uniqueness(List<String> names) {
    return requireNonNull(keys.get(positions(names)));
  }

  /** The hashes of the first distinct values of a column of text or identifiers. */
  Set<Long> values(String column) {
    return values.getOrDefault(columns.getFieldIndex(column), Set.of());
  }

  List<Pin> pins() {
    List<Pin> pins = new ArrayList<>();
    numbers.forEach(
        (path, range) ->
            range
                .pin()
                .ifPresent(type -> pins.add(new Pin(path, type, false, List.of(), List.of()))));
    money.forEach((path, amounts) -> amounts.pin(path).ifPresent(pins::add));
    dates.values().forEach(spellings -> spellings.certainPin().ifPresent(pins::add));
    return pins;
  }

  boolean looksLikeDates(String column) {
    return dates.containsKey(column) && !dates.get(column).pins().isEmpty();
  }

  private List<Integer> positions(List<String> names) {
    return names.stream().map(columns::getFieldIndex).toList();
  }
}
