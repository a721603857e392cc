package dev.refinery.model.yaml;

import static java.util.stream.Collectors.joining;

import dev.refinery.model.EpochPattern;
import dev.refinery.model.NumberPattern;
import dev.refinery.model.Pin;
import dev.refinery.model.PinnedType;
import dev.refinery.model.PinnedType.Simple;
import dev.refinery.model.PositionColumns;
import dev.refinery.model.Source;
import dev.refinery.model.Spelling;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a source's {@code columns}. */
final class PinReader {
  private static final int PRECISION_MAX = 38;
  private static final Pattern DECIMAL =
      Pattern.compile("(?:decimal|numeric|dec) ?\\( ?([0-9]{1,3}) ?(?:, ?([0-9]{1,3}) ?)?\\)");
  private static final Set<PinnedType> TEMPORAL =
      Set.of(Simple.DATE, Simple.TIMESTAMP, Simple.INSTANT);
  private static final Set<PinnedType> NUMERIC = Set.of(Simple.INT, Simple.BIGINT, Simple.DOUBLE);
  private static final Pattern NESTED =
      Pattern.compile(
          "array(?: ?< ?(.*?) ?>)?|map(?: ?< ?(?:(?:string|text|varchar) ?, ?)?(.*?) ?>)?");
  private static final int NAME_CHARS_MAX = 200;
  private static final List<String> EPOCHS =
      Arrays.stream(EpochPattern.values()).map(EpochPattern::word).toList();
  private static final Map<String, PinnedType> TYPES = typesByName();

  private PinReader() {}

  static List<Pin> read(List<Setting> entries, Source.Format format) {
    Names names = new Names();
    List<Pin> pins = new ArrayList<>();
    for (Setting entry : entries) {
      names.take(entry);
      if (PositionColumns.ALL.stream().anyMatch(entry.name()::equalsIgnoreCase)) {
        entry.report("\"" + entry.name() + "\" holds a record's position and cannot be pinned.");
      }
      pins.add(
          entry.isMapping()
              ? longForm(entry, format.isDebezium())
              : new Pin(entry.name(), type(entry), false, List.of(), List.of()));
    }
    return List.copyOf(pins);
  }

  private static Pin longForm(Setting entry, boolean debezium) {
    Section pin = entry.section("type", "required", "from", "pattern");
    PinnedType type = pin.get("type").map(PinReader::type).orElse(null);
    PinnedType inner = PinnedType.innermost(type);
    boolean numeric =
        inner instanceof PinnedType.Decimal || (inner != null && NUMERIC.contains(inner));
    boolean counted = debezium && inner == Simple.TIME;
    boolean temporal = counted || (inner != null && TEMPORAL.contains(inner));
    if (pin.get("type").isEmpty() || (type != null && !temporal && !numeric)) {
      pin.forbid("needs the type date, timestamp or instant, or a type of number.", "pattern");
    }
    List<Setting> patterns = pin.get("pattern").map(Setting::items).orElse(List.of());
    if (numeric && patterns.size() > 1) {
      pin.forbid("takes one example for a number, in quotes, such as \"1,234.5\".", "pattern");
    }
    Function<Setting, Optional<String>> spelling =
        counted
            ? item -> item.oneOf(EPOCHS)
            : numeric
                ? item -> numberPattern(item, debezium && inner instanceof PinnedType.Decimal)
                : PinReader::pattern;
    return new Pin(
        entry.name(),
        type,
        pin.get("required").flatMap(Setting::flag).orElse(false),
        pin.get("from").map(Setting::texts).orElse(List.of()),
        patterns.stream().flatMap(item -> spelling.apply(item).stream()).toList());
  }

  private static Optional<String> numberPattern(Setting item, boolean mayBeBase64) {
    return item.parsed(
        (mayBeBase64 ? Pin.BASE64 + " or " : "")
            + Arrays.stream(NumberPattern.values())
                .map(pattern -> '"' + pattern.example() + '"')
                .collect(joining(" or ")),
        text ->
            mayBeBase64 && text.equals(Pin.BASE64)
                ? Optional.of(text)
                : NumberPattern.like(text).map(NumberPattern::example));
  }

  private static Optional<String> pattern(Setting item) {
    return item.parsed(
        "a pattern such as dd/MM/yyyy HH:mm, or " + String.join(", ", EPOCHS),
        text -> Optional.of(text).filter(PinReader::isPattern));
  }

  private static boolean isPattern(String text) {
    try {
      return EPOCHS.contains(text) || DateTimeFormatter.ofPattern(text, Locale.ROOT) != null;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static @Nullable PinnedType type(Setting setting) {
    Optional<String> text = setting.text();
    if (text.isEmpty()) {
      return null;
    }
    return type(text.get().strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " "), setting);
  }

  private static @Nullable PinnedType type(String name, Setting setting) {
    Matcher nested = NESTED.matcher(name);
    if (name.length() <= NAME_CHARS_MAX && nested.matches()) {
      boolean array = name.startsWith("array");
      String inside = nested.group(array ? 1 : 2);
      PinnedType part = inside == null ? null : type(inside, setting);
      return array ? new PinnedType.ArrayOf(part) : new PinnedType.MapOf(part);
    }
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      int precision = Integer.parseInt(decimal.group(1));
      int scale = decimal.group(2) == null ? 0 : Integer.parseInt(decimal.group(2));
      if (precision < 1 || precision > PRECISION_MAX || scale > precision) {
        setting.reportExpected("decimal(p,s) with p from 1 to " + PRECISION_MAX + " and s up to p");
        return null;
      }
      return new PinnedType.Decimal(precision, scale);
    }
    PinnedType type = TYPES.get(name);
    if (type == null) {
      String hint =
          (name.contains("(") && !name.contains(")")) || (name.contains("<") && !name.contains(">"))
              ? " Inside { }, put a type that has a comma in quotes."
              : Spelling.didYouMean(name, TYPES.keySet());
      setting.reportValue(
          "unknown type \""
              + setting.written()
              + "\". The types are boolean, int, bigint, double, decimal(p,s), string, date,"
              + " time, timestamp, instant, bytes, json, array<type> and map<type>."
              + hint);
    }
    return type;
  }

  private static Map<String, PinnedType> typesByName() {
    Map<String, PinnedType> types = new HashMap<>();
    for (Simple type : Simple.values()) {
      types.put(type.name().toLowerCase(Locale.ROOT), type);
      synonyms(type).forEach(name -> types.put(name, type));
    }
    return types;
  }

  private static List<String> synonyms(Simple type) {
    return switch (type) {
      case BOOLEAN -> List.of("bool");
      case INT -> List.of("integer");
      case BIGINT -> List.of("long");
      case DOUBLE -> List.of("double precision", "float");
      case STRING -> List.of("text", "varchar");
      case TIMESTAMP -> List.of("datetime", "timestamp without time zone");
      case INSTANT ->
          List.of(
              "timestamptz",
              "timestamp_ltz",
              "timestamp with time zone",
              "timestamp with local time zone");
      case BYTES -> List.of("binary", "varbinary");
      case DATE, TIME, JSON -> List.of();
    };
  }
}
