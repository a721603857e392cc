package dev.refinery.model;

import dev.refinery.model.PinnedType.Simple;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
  private static final List<String> EPOCHS =
      List.of("epoch_seconds", "epoch_millis", "epoch_micros");
  private static final Map<String, PinnedType> TYPES = typesByName();

  private PinReader() {}

  static List<Pin> read(List<Setting> entries) {
    Names names = new Names();
    List<Pin> pins = new ArrayList<>();
    for (Setting entry : entries) {
      names.take(entry);
      if (PositionColumns.ALL.stream().anyMatch(entry.name()::equalsIgnoreCase)) {
        entry.report("\"" + entry.name() + "\" holds a record's position and cannot be pinned.");
      }
      pins.add(
          entry.isMapping()
              ? longForm(entry)
              : new Pin(entry.name(), type(entry), false, List.of(), List.of()));
    }
    return List.copyOf(pins);
  }

  private static Pin longForm(Setting entry) {
    Section pin = entry.section("type", "required", "from", "pattern");
    PinnedType type = pin.get("type").map(PinReader::type).orElse(null);
    if (pin.get("type").isEmpty() || (type != null && !TEMPORAL.contains(type))) {
      pin.forbid("needs the type date, timestamp or instant.", "pattern");
    }
    return new Pin(
        entry.name(),
        type,
        pin.get("required").flatMap(Setting::flag).orElse(false),
        pin.get("from").map(Setting::texts).orElse(List.of()),
        pin.get("pattern").map(Setting::items).orElse(List.of()).stream()
            .flatMap(item -> pattern(item).stream())
            .toList());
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
    String name = text.get().strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " ");
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      int precision = Integer.parseInt(decimal.group(1));
      int scale = decimal.group(2) == null ? 0 : Integer.parseInt(decimal.group(2));
      if (precision < 1 || precision > PRECISION_MAX || scale > precision) {
        setting.reportExpected("decimal(p,s) with p from 1 to " + PRECISION_MAX + " and s up to p");
      }
      return new PinnedType.Decimal(precision, scale);
    }
    PinnedType type = TYPES.get(name);
    if (type == null) {
      String hint =
          name.contains("(") && !name.contains(")")
              ? " Inside { }, put a type that has a comma in quotes."
              : Spelling.didYouMean(name, TYPES.keySet());
      setting.report(
          "unknown type \""
              + setting.written()
              + "\". The types are boolean, int, bigint, double, decimal(p,s), string, date,"
              + " timestamp, instant and json."
              + hint);
    }
    return type;
  }

  private static Map<String, PinnedType> typesByName() {
    Map<String, PinnedType> types = new HashMap<>();
    Map.of(
            Simple.BOOLEAN, List.of("boolean", "bool"),
            Simple.INT, List.of("int", "integer"),
            Simple.BIGINT, List.of("bigint", "long"),
            Simple.DOUBLE, List.of("double", "double precision", "float"),
            Simple.STRING, List.of("string", "text", "varchar"),
            Simple.DATE, List.of("date"),
            Simple.TIMESTAMP, List.of("timestamp", "datetime", "timestamp without time zone"),
            Simple.INSTANT,
                List.of(
                    "instant",
                    "timestamptz",
                    "timestamp_ltz",
                    "timestamp with time zone",
                    "timestamp with local time zone"),
            Simple.JSON, List.of("json"))
        .forEach((type, names) -> names.forEach(name -> types.put(name, type)));
    return types;
  }
}
