package dev.refinery.schemas.fields;

import com.google.common.base.CharMatcher;
import dev.refinery.model.NumberPattern;
import dev.refinery.schemas.record.Fault;
import dev.refinery.schemas.values.CellSpelling;
import dev.refinery.schemas.values.Kind;
import dev.refinery.schemas.values.Scalar;
import dev.refinery.schemas.values.ValueType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/** Explains why a value does not fit its column, and finds the pin that would admit it. */
public final class Misfit {
  private Misfit() {}

  public static Fault ofShape(Field field, String shown) {
    return explain(field, shown, "", "json");
  }

  /** For an XML element whose pin, or place in the key, allows only one. */
  public static Fault ofRepetition(Field field, String shown) {
    return field.holdsKeyOrOrder()
        ? notScalar(field, shown)
        : explain(
            field,
            shown,
            ": the element repeats",
            field.typePinned ? "array<" + field.type + ">" : "json");
  }

  public static Fault ofKey(Field field, Kind kind, String shown) {
    return explain(
        field, "the key " + shown, ": its keys are of type " + ValueType.of(kind), "map");
  }

  /** See {@link #ofScalar} for {@code stored}. */
  public static Fault ofPattern(Field field, NumberPattern pattern, String shown, boolean stored) {
    String doubt = ": it is not written like " + pattern.example();
    return Arrays.stream(NumberPattern.values())
        .filter(other -> !stored && other.plain(unquoted(shown)) != null)
        .findFirst()
        .map(
            other ->
                withWayOut(
                    field, shown, doubt, "give its pin the pattern " + inYaml(other.example())))
        .orElseGet(() -> explain(field, shown, doubt, "string"));
  }

  private static String unquoted(String shown) {
    return CharMatcher.is('"').trimFrom(shown);
  }

  public static Fault ofAmbiguousKey(Field field, String shown) {
    return explain(
        field,
        shown,
        ": as a number it is the same key as without its last zero; if that is meant, pin a"
            + " decimal instead",
        "string");
  }

  /**
   * For a single value that its column does not take.
   *
   * @param stored whether the message goes into the table of rejects, where {@code verify} holds it
   *     to its very words
   */
  public static Fault ofScalar(Field field, ValueType type, Scalar value, boolean stored)
      throws Fault {
    if (field.arrays > 0 || type.kind().holdsFields()) {
      return ofShape(field, value.shown());
    }
    if (type.kind().isNumber() && value.isCodeLike()) {
      return explain(
          field,
          value.shown(),
          ": it looks like a code, whose spelling a number would lose",
          "string");
    }
    if (!stored && type.kind().isNumber() && value.written() == null) {
      List<String> patterns = patternsFor(value);
      if (!patterns.isEmpty()) {
        return withWayOut(
            field,
            value.shown(),
            ": its separators are in doubt",
            "pin the column with its spelling, in the form columns: {%s: {type: %s, pattern: %s}}%s"
                .formatted(
                    inYaml(field.path()),
                    inYaml(type.toString()),
                    patterns.get(0),
                    patterns.size() > 1 ? ", or with " + patterns.get(1) : ""));
      }
    }
    String doubt = value.maybeThousands() ? ": its point may mark decimals or thousands" : "";
    ValueType written = value.written();
    if (written != null && written.kind() != type.kind()) {
      doubt = ": its declared type is " + written;
    }
    ValueType pin = admitting(field, nearTypes(type, value), value);
    if (pin != null) {
      return explain(field, value.shown(), doubt, pin.toString());
    }
    if (written != null && written.kind() == Kind.BYTES) {
      boolean spellsText = value.as(ValueType.of(Kind.STRING), true, null) != null;
      return explain(field, value.shown(), doubt, spellsText ? "string" : "bytes");
    } else if (type.kind().isTemporal() && value.wasCut()) {
      doubt = ": it is finer than a microsecond, which a key must not lose";
    } else if (type.kind() == Kind.TIME) {
      doubt = ": it is not a time of day in ISO 8601, to the millisecond at most";
    } else if (written != null && written.kind() == type.kind() && type.kind().isTemporal()) {
      doubt = ": it is outside the years 1 to 9999";
    } else if (type.kind().isTemporal()) {
      doubt = ": it is neither ISO 8601 nor in a pinned `pattern`";
      if (!stored) {
        return askForPattern(field, type, value.shown(), doubt);
      }
    }
    return explain(field, value.shown(), doubt, "string");
  }

  /** For a number that only a wider column would take, where the column may not widen. */
  public static Fault ofWidening(Field field, ValueType type, Scalar value, boolean closed)
      throws Fault {
    List<ValueType> pins = nearTypes(type, value);
    pins.removeIf(pin -> pin.kind().isFloating() && (closed || field.staysExact()));
    String why;
    if (closed) {
      why = ": the source has evolve: false";
    } else if (field.scalarOnly) {
      why = ": a key or order_by does not widen to double";
    } else {
      why = ": it holds integers that a double cannot carry";
    }
    ValueType pin = admitting(field, pins, value);
    String element = pin == null ? "string" : pin.toString();
    return explain(
        field,
        value.shown(),
        why,
        "array<".repeat(field.arrays) + element + ">".repeat(field.arrays));
  }

  private static @Nullable ValueType admitting(Field field, List<ValueType> pins, Scalar value)
      throws Fault {
    for (ValueType pin : pins) {
      if (value.as(pin, true, field.patterns) != null) {
        return pin;
      }
    }
    return null;
  }

  /** The patterns that would read text which is no plain number, each as another number. */
  private static List<String> patternsFor(Scalar value) {
    String text = value.trimmed();
    Set<String> readings = new HashSet<>();
    return Arrays.stream(NumberPattern.values())
        .filter(any -> value.number() == null || value.maybeThousands())
        .filter(pattern -> pattern.matches(text) && readings.add(pattern.plain(text)))
        .map(pattern -> inYaml(pattern.example()))
        .toList();
  }

  public static Fault notScalar(Field field, String shown) {
    return new Fault(
        Fault.Rule.MISFIT,
        "column "
            + field.path()
            + " is in the key or order_by and needs a single value, but holds "
            + shown);
  }

  /** Types that also hold the column's earlier values, nearest first. */
  private static List<ValueType> nearTypes(ValueType type, Scalar value) {
    List<ValueType> types = new ArrayList<>(List.of(type));
    BigDecimal number = value.number();
    switch (type.kind()) {
      case DATE, TIMESTAMP -> {
        types.add(ValueType.of(Kind.TIMESTAMP));
        types.add(ValueType.of(Kind.INSTANT));
      }
      // That text can be read as Base64 is no sign that it is Base64.
      case BYTES -> types.clear();
      case FLOAT -> types.add(ValueType.of(Kind.DOUBLE));
      case INT, BIGINT, DECIMAL, DOUBLE -> {
        if (type.kind() == Kind.INT) {
          types.add(ValueType.of(Kind.BIGINT));
        }
        if (type.kind() != Kind.DECIMAL) {
          types.add(ValueType.of(Kind.DOUBLE));
        }
        if (number != null) {
          int needed = value.maybeThousands() ? Scalar.THOUSANDS_DIGITS : number.scale();
          int scale = Math.max(type.scale(), needed);
          int whole =
              Math.max(type.precision() - type.scale(), number.precision() - number.scale());
          int precision = Math.min(whole + scale, DecimalType.MAX_PRECISION);
          types.add(ValueType.decimal(precision, Math.min(scale, precision)));
        }
      }
      default -> {}
    }
    return types;
  }

  private static Fault askForPattern(Field field, ValueType type, String shown, String doubt) {
    DateSpellings spellings = new DateSpellings(field.path());
    spellings.see(unquoted(shown));
    List<String> patterns =
        spellings.pins().stream().map(pin -> inYaml(pin.patterns().get(0))).toList();
    // A month's name may be a real one in another language.
    if (spellings.misfit().isPresent() && patterns.stream().anyMatch(it -> !it.contains("MMM"))) {
      return withWayOut(field, shown, ": there is no such day or time", "correct it");
    }
    if (patterns.size() > 1 && field.spelling() == CellSpelling.DATES) {
      return withWayOut(
          field,
          shown,
          ": neither its file nor the earlier ones settle whether the day or the month comes first",
          "write the file's dates like 2031-03-25. Or, if all the source's files have one order, pin it, in the form columns: {%s: {type: %s, pattern: %s}}, or with %s"
              .formatted(inYaml(field.path()), type, patterns.get(0), patterns.get(1)));
    }
    String example =
        patterns.stream()
            .findFirst()
            .orElse(
                type.kind() == Kind.DATE ? "d/M/yyyy, d MMM yyyy" : "d/M/yyyy HH:mm, epoch_millis");
    return withWayOut(
        field,
        shown,
        doubt,
        "add its spelling to the column's patterns, in the form columns: {%s: {type: %s, pattern: [%s]}}%s. If it is no %2$s at all, pin the column as string"
            .formatted(
                inYaml(field.path()),
                type,
                example,
                patterns.size() > 1 ? ", or with " + patterns.get(1) : ""));
  }

  private static Fault explain(Field field, String shown, String doubt, String pin) {
    return withWayOut(
        field,
        shown,
        doubt,
        "pin the column: columns: {%s: %s}".formatted(inYaml(field.path()), inYaml(pin)));
  }

  private static Fault withWayOut(Field field, String shown, String doubt, String wayOut) {
    String type = "array of ".repeat(field.arrays) + field.type;
    return new Fault(
        Fault.Rule.MISFIT,
        "%s does not fit column %s (%s)%s. To admit it, %s"
            .formatted(shown, field.path(), type, doubt, wayOut));
  }

  public static String inYaml(String text) {
    return text.chars().allMatch(c -> Character.isLetterOrDigit(c) || c == '_' || c == '.')
        ? text
        : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
