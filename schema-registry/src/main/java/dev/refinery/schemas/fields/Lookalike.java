package dev.refinery.schemas.fields;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.NumberPattern;
import dev.refinery.schemas.record.Fault;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Notices a field that is turning out text although its first values all look like dates or like
 * numbers. Which day or number they mean is for a pin to say.
 */
public final class Lookalike {
  private static final int SAMPLES = 100;
  private static final int CENTS = 2;
  private static final int PLACES_MAX = 9;
  private static final Pattern DATE =
      Pattern.compile(
          "(?:[0-9]{1,2}[-/. ](?:[0-9]{1,2}|\\p{L}{3,9})[-/."
              + " ][0-9]{4}|[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}|[0-9]{4}[/.][0-9]{1,2}[/.][0-9]{1,2})(?:,?"
              + " [0-9]{1,2}:[0-9]{2}.{0,20})?");
  private static final Pattern PLAIN_NUMBER = Pattern.compile("[-+]?[0-9]*\\.?[0-9]*");
  private static final Pattern FIGURE =
      Pattern.compile("[-−(]?(?:\\p{Sc}\\h?)?[-−]?\\p{Nd}[\\p{Nd}.,．\\h]*[\\p{Sc}%]?[-)]?");

  /** What no pattern reads: a currency, a percentage, another sign for minus, or other digits. */
  private static final Pattern ORNAMENT = Pattern.compile("[\\p{Sc}%−)]|-$|[\\p{Nd}&&[^0-9]]");

  private static final Pattern PRICE =
      Pattern.compile("[$£¥₹][0-9]{1,3}(?:,?[0-9]{3})*(?:\\.[0-9]{2})?");

  private final DateSpellings spellings = new DateSpellings("");
  private int samples;
  private boolean dates = true;
  private final Set<NumberPattern> numbers = EnumSet.allOf(NumberPattern.class);
  private final Map<NumberPattern, Integer> places = new EnumMap<>(NumberPattern.class);
  private boolean figures = true;
  private @Nullable String example;
  private @Nullable String ornamented;

  public boolean wantsMore() {
    return samples < SAMPLES && (dates || !numbers.isEmpty() || figures);
  }

  public void see(String text) {
    samples++;
    dates = dates && DATE.matcher(text).matches();
    spellings.see(text);
    numbers.removeIf(way -> way.plain(text) == null);
    for (NumberPattern way : numbers) {
      String plain = requireNonNull(way.plain(text));
      int decimals = plain.length() - 1 - plain.indexOf('.');
      if (plain.contains(".") && decimals > CENTS) {
        places.merge(way, Math.min(decimals, PLACES_MAX), Math::max);
      }
    }
    figures = figures && FIGURE.matcher(text).matches();
    if (figures && ornamented == null && ORNAMENT.matcher(text).find()) {
      ornamented = text;
    }
    if (example == null && !PLAIN_NUMBER.matcher(text).matches()) {
      example = text;
    }
  }

  public Optional<Advice> advice(Field field) {
    return message(field).map(AdviceCode.KEPT_AS_TEXT::of);
  }

  private Optional<String> message(Field field) {
    if (figures && ornamented != null) {
      return Optional.of(
          "%s is kept as text, as \"%s\" is not a plain number. Convert it in a table's SQL%s."
              .formatted(field.path(), Fault.excerpt(ornamented), recipe(field, ornamented)));
    } else if (example == null || (!dates && numbers.isEmpty())) {
      return Optional.empty();
    }
    return Optional.of(
        "%s is kept as text, such as \"%s\". To read it as %s, pin its type with a \"pattern\", in the form %s."
            .formatted(
                field.path(),
                Fault.excerpt(example),
                dates ? "dates" : "numbers",
                dates ? datePins() : numberPins()));
  }

  private String numberPins() {
    return numbers.stream()
        .map(
            way ->
                "{type: \"decimal(18,%d)\", pattern: \"%s\"}"
                    .formatted(places.getOrDefault(way, CENTS), way.example()))
        .collect(joining(" or "));
  }

  /** For a currency's sign before a number like 1,234.50. Any other spelling still fails. */
  private static String recipe(Field field, String example) {
    return PRICE.matcher(example).matches()
        ? ", as with CAST(REGEXP_REPLACE(`%s`, '[%s,]', '') AS DECIMAL(18, 2))"
            .formatted(field.path().replace("`", "``"), example.charAt(0))
        : "";
  }

  private String datePins() {
    List<String> pins = spellings.pins().stream().map(DateSpellings::inYaml).toList();
    return pins.isEmpty()
        ? "{type: date, pattern: d/M/yy}, with your own order and signs"
        : String.join(" or ", pins)
            + spellings
                .misfit()
                .map(text -> ", which would reject \"" + Fault.excerpt(text) + "\"")
                .orElse("");
  }
}
