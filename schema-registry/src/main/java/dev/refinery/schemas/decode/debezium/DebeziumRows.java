package dev.refinery.schemas.decode.debezium;

import static java.util.Objects.requireNonNull;

import dev.refinery.model.EpochPattern;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.Source;
import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.decode.json.JsonTree;
import dev.refinery.schemas.decode.json.JsonTree.Digits;
import dev.refinery.schemas.decode.json.JsonTree.Members;
import dev.refinery.schemas.record.ColumnNames;
import dev.refinery.schemas.record.Document;
import dev.refinery.schemas.record.Fault;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Restates the rows in Debezium's events as documents. Where no schema came with a row, a decimal
 * looks like any text and a date like any number, so they are read as those unless a pin says more.
 */
final class DebeziumRows {
  private static final int TYPES_KEPT = 1000;
  private static final Pattern NUMBER = Pattern.compile("[-+]?[0-9]+([eE][-+]?[0-9]+)?");

  /** Words that stand in for a number, and are Base64 as well. */
  private static final Pattern WORD = Pattern.compile("(?i:null|none|true|infinity)");

  private static final Set<PinnedType> NEED_UNIT =
      Set.of(PinnedType.Simple.TIME, PinnedType.Simple.TIMESTAMP, PinnedType.Simple.INSTANT);
  private static final Map<String, ConnectType> TIMES =
      Arrays.stream(EpochPattern.values())
          .collect(Collectors.toMap(EpochPattern::word, unit -> ConnectTimes.time(unit.digits())));

  private final JsonDocuments json = new JsonDocuments();

  /** By each folded spelling that they claim. */
  private final Map<String, Pin> pins = new HashMap<>();

  private final Set<String> keyNames = new HashSet<>();
  private final Map<List<RowType.RowField>, RowType> recognised = new HashMap<>();

  DebeziumRows(Source source) {
    for (String key : source.key()) {
      keyNames.add(ColumnNames.fold(key));
      keyNames.add(ColumnNames.fold(key.split("\\.", 2)[0]));
    }
    for (Pin pin : source.pins()) {
      List<String> spellings =
          Stream.concat(Stream.of(pin.column()), pin.from().stream())
              .map(ColumnNames::fold)
              .toList();
      spellings.forEach(spelling -> pins.put(spelling, pin));
      if (keyNames.contains(spellings.get(0))) {
        keyNames.addAll(spellings);
      }
    }
  }

  /** Just the fields of the source's key that have a value. */
  Members keyOf(@Nullable Object row) {
    Map<String, @Nullable Object> key = new LinkedHashMap<>();
    if (row instanceof Members members) {
      for (String name : members.names()) {
        if (members.get(name) != null
            && (keyNames.contains(ColumnNames.fold(name))
                || keyNames.contains(ColumnNames.fold(ColumnNames.usable(name, true))))) {
          key.put(name, members.get(name));
        }
      }
    }
    return new Members(key);
  }

  /** Whether the row states a key, good or bad, other than the one that it had. */
  boolean leaves(Members oldKey, Members row) {
    if (oldKey.names().isEmpty()) {
      return false;
    }
    Members key = keyOf(row);
    return !key.equals(oldKey)
        && key.byName().values().stream().noneMatch(Placeholder::is)
        && (key.names().size() >= oldKey.names().size() || row.names().containsAll(oldKey.names()));
  }

  /**
   * Leaves out the fields that hold the placeholder, and gives their names to {@code unavailable}.
   */
  Document restate(Members row, @Nullable LogicalType declared, Consumer<String> unavailable)
      throws Fault {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    Map<String, LogicalType> decimals = new HashMap<>(0);
    for (String name : row.names()) {
      Object value = row.get(name);
      ConnectType shape = declared == null && !name.isBlank() ? variableDecimal(value) : null;
      if (shape != null) {
        decimals.put(name, shape.declared());
        value = shape.spell(value);
      }
      if (Placeholder.is(value)) {
        unavailable.accept(name);
      } else {
        Pin pin = pins.isEmpty() ? null : pins.get(ColumnNames.fold(name));
        fields.put(name, pin == null ? value : pinned(value, pin, declared != null));
      }
    }
    return Document.of(
        JsonTree.toBytes(new Members(fields)),
        declared instanceof RowType type ? type : typeOf(row, decimals));
  }

  /** This one type shows in its values: a column of JSON comes as text, not as an object. */
  private static @Nullable ConnectType variableDecimal(@Nullable Object value) {
    ConnectType type = ConnectType.VARIABLE_DECIMAL;
    if (value instanceof List<?> list) {
      return list.stream()
              .anyMatch(each -> each instanceof Members && type.spell(each) instanceof Digits)
          ? type.array()
          : null;
    }
    return value instanceof Members && type.spell(value) instanceof Digits ? type : null;
  }

  /** Names the inferred fields too, so that the columns keep the row's order. */
  private @Nullable RowType typeOf(Members row, Map<String, LogicalType> known) {
    if (known.isEmpty()) {
      return null;
    }
    List<RowType.RowField> fields =
        row.names().stream()
            .filter(name -> !name.isBlank())
            .map(
                name ->
                    new RowType.RowField(
                        name, known.getOrDefault(name, ConnectType.INFERRED.declared())))
            .toList();
    if (recognised.size() == TYPES_KEPT) {
      recognised.clear();
    }
    return recognised.computeIfAbsent(fields, RowType::new);
  }

  private @Nullable Object pinned(@Nullable Object value, Pin pin, boolean hasSchema) throws Fault {
    // An hstore, or a column of JSON, comes as text.
    if (pin.type() instanceof PinnedType.MapOf
        && value instanceof String text
        && JsonTree.isNested(text, json)) {
      return new JsonTree.Verbatim(text);
    }
    return hasSchema ? value : byPin(value, pin);
  }

  private static @Nullable Object byPin(@Nullable Object value, Pin pin) throws Fault {
    PinnedType type = PinnedType.innermost(pin.type());
    if (value instanceof List<?> elements) {
      List<@Nullable Object> read = new ArrayList<>();
      for (Object element : elements) {
        read.add(byPin(element, pin));
      }
      return read;
    } else if (value instanceof String text && type instanceof PinnedType.Decimal decimal) {
      return decimal(text, pin, decimal.scale());
    } else if (!(value instanceof Digits number)) {
      return value;
    } else if (type == PinnedType.Simple.TIME && pin.hasDebeziumPattern()) {
      return requireNonNull(TIMES.get(pin.patterns().get(0))).spell(value);
    } else if (type == null || !pin.patterns().isEmpty()) {
      return value;
    } else if (NEED_UNIT.contains(type)) {
      throw new Fault(
          Fault.Rule.MISFIT,
          ("%s in column %s has no unit, as the record has no schema. Add pattern: epoch_micros,"
                  + " epoch_millis or epoch_nanos to the column's pin")
              .formatted(Fault.excerpt(number.text()), pin.column()));
    }
    return type == PinnedType.Simple.DATE ? ConnectTimes.DATE.spell(value) : value;
  }

  /** By its {@code decimal.handling.mode}, Debezium writes a decimal in Base64 or as its text. */
  private static Object decimal(String text, Pin pin, int scale) throws Fault {
    Digits decoded = ConnectType.fromBase64(text, scale);
    if (decoded == null) {
      return text;
    } else if (!pin.patterns().isEmpty()) {
      return pin.hasDebeziumPattern() ? decoded : text;
    } else if (NUMBER.matcher(text).matches()) {
      throw new Fault(
          Fault.Rule.MISFIT,
          ("\"%s\" in column %s is that number, or Base64 for %s. Add pattern: \"1,234.5\" or"
                  + " pattern: base64 to the column's pin")
              .formatted(Fault.excerpt(text), pin.column(), Fault.excerpt(decoded.text())));
    } else if (WORD.matcher(text).matches()) {
      throw new Fault(
          Fault.Rule.MISFIT,
          "\"%s\" in column %s is a word, or Base64 for %s. If it is that number, add pattern: base64 to the column's pin"
              .formatted(text, pin.column(), decoded.text()));
    }
    return decoded;
  }
}
