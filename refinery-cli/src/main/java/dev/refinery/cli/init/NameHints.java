package dev.refinery.cli.init;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the words in the name of a column, a file or a folder suggest. */
final class NameHints {
  private static final int NAME_CHARS_MAX = 60;
  private static final Splitter WORDS =
      Splitter.onPattern(
              "[^\\p{L}\\p{N}]+|(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})")
          .omitEmptyStrings();

  private static final Set<String> ID = setOf("id uuid guid pk identifier");
  private static final Set<String> CODE = setOf("key code sku isbn");
  private static final Set<String> NUMBER = setOf("no nr num number ref");
  private static final Set<String> NO_ENTITY =
      setOf("phone telephone mobile fax zip post postal area house street status error exit");
  private static final Pattern JOINED_ID =
      Pattern.compile(
          "(?!.*(?:aid|alid|oid|quid|grid|apid|brid|umid|acid|luid|olid)$)(\\p{L}{3,})id");
  private static final Pattern LINE =
      Pattern.compile(
          "(?:\\w+ )?(?:line|lineno|linenumber|pos|posnr|seq|sequence)(?: item)?(?:"
              + " (?:no|nr|num|number|id))?");

  private static final Set<String> WITH_LINES =
      setOf("order invoice transaction receipt sale purchase basket shipment document");

  private static final Set<String> PRICE = setOf("price unitprice cost");
  private static final Set<String> MONEY =
      setOf(
          "amount amt fee fees revenue salary wage subtotal fare profit income spend rent budget"
              + " usd eur gbp chf dollars euros");

  /** Money where the values have fractions, and perhaps a count where they do not. */
  private static final Set<String> MAYBE_MONEY =
      setOf(
          "total tax vat balance discount paid charge refund payment tip sales net gross shipping"
              + " freight");

  private static final Set<String> NOT_MONEY =
      setOf(
          "rate ratio pct percent percentage count qty quantity units index cents pence type level"
              + " rank year month day days date time hours minutes seconds ms weight kg distance km"
              + " miles score");
  private static final Set<String> GENERIC =
      setOf(
          "data dataset raw file files input inputs export exports dump part parts chunk batch"
              + " sample samples download downloads daily monthly csv tsv json jsonl xml avro"
              + " parquet snappy tmp c copy");
  private static final Set<String> LISTING =
      setOf("list listing report master table extract register");
  private static final Map<String, String> SINGULARS =
      Map.of("people", "person", "children", "child", "movies", "movie", "statuses", "status");

  private NameHints() {}

  private static Set<String> setOf(String words) {
    return Set.copyOf(Splitter.on(' ').splitToList(words));
  }

  static List<String> of(String name) {
    return WORDS.splitToStream(name).map(word -> word.toLowerCase(Locale.ROOT)).toList();
  }

  /** Those that say what a file or a folder holds, unlike "export" or "by-day". */
  static List<String> telling(String name) {
    return of(name).stream()
        .takeWhile(word -> !word.equals("by"))
        .filter(word -> !GENERIC.contains(word))
        .toList();
  }

  /** A name that a project accepts. It is {@code fallback} if none of the letters is Latin. */
  static String identifier(List<String> words, String fallback) {
    String name =
        Normalizer.normalize(String.join("_", words).replace("ß", "ss"), Normalizer.Form.NFD)
            .replaceAll("[^a-z0-9_]", "")
            .replaceAll("_+", "_");
    name = CharMatcher.is('_').trimFrom(Ascii.truncate(name, NAME_CHARS_MAX, ""));
    if (name.isEmpty()) {
      return fallback;
    }
    return Character.isDigit(name.charAt(0)) ? fallback + "_" + name : name;
  }

  /** Takes the name, with a number if it has been taken. */
  static String unused(String name, Set<String> taken) {
    String free = name;
    for (int number = 2; !taken.add(free); number++) {
      free = name + "_" + number;
    }
    return free;
  }

  /** What a column identifies: "order" for OrderNo, and "" for id. Empty if it is no identifier. */
  static Optional<String> entity(String column) {
    List<String> words = of(column);
    if (words.isEmpty() || words.stream().anyMatch(NO_ENTITY::contains)) {
      return Optional.empty();
    }
    String last = Iterables.getLast(words);
    String before = String.join("", words.subList(0, words.size() - 1));
    Matcher joined = JOINED_ID.matcher(last);
    if (ID.contains(last) || CODE.contains(last) || (NUMBER.contains(last) && !before.isEmpty())) {
      return Optional.of(before);
    } else if (words.get(0).equals("id")) {
      return Optional.of(String.join("", words.subList(1, words.size())));
    }
    return joined.matches() ? Optional.of(before + joined.group(1)) : Optional.empty();
  }

  static boolean isIdentifier(String column) {
    return entity(column).isPresent();
  }

  /** Whether it is no more than "id" or the like, which a row can only have for itself. */
  static boolean isBareId(String column) {
    return ID.contains(String.join("", of(column)));
  }

  /** Whether the column identifies the things that a source of this name lists. */
  static boolean identifies(String column, String source) {
    String entity = entity(column).orElse("");
    List<String> words = telling(source).stream().filter(word -> !LISTING.contains(word)).toList();
    if (entity.isEmpty() || words.isEmpty()) {
      return false;
    }
    String last = singular(words.get(words.size() - 1));
    return (entity.length() > 2 && last.startsWith(singular(entity)))
        || singular(entity).equals(String.join("", words.subList(0, words.size() - 1)) + last);
  }

  private static String singular(String word) {
    return SINGULARS.getOrDefault(
        word, word.replaceFirst("ies$", "y").replaceFirst("(?<=ss|x|ch|sh)es$|(?<![su])s$", ""));
  }

  /** Whether it numbers the lines of an order or the like. */
  static boolean isLineNumber(String column) {
    return LINE.matcher(String.join(" ", of(column))).matches();
  }

  /** Whether it identifies an order or the like. */
  static boolean hasLines(String column) {
    return entity(column).filter(it -> WITH_LINES.stream().anyMatch(it::endsWith)).isPresent();
  }

  static boolean isMoney(String column, boolean hasFractions) {
    List<String> words = of(column);
    return !isIdentifier(column)
        && words.stream().noneMatch(NOT_MONEY::contains)
        && words.stream()
            .anyMatch(
                it ->
                    PRICE.contains(it)
                        || MONEY.contains(it)
                        || (hasFractions && MAYBE_MONEY.contains(it)));
  }

  /** Whether it is money for one unit, whose sum means nothing. */
  static boolean isPrice(String column) {
    List<String> words = of(column);
    return words.stream().anyMatch(PRICE::contains) && !words.contains("total");
  }

  static boolean isQuantity(String column) {
    return Set.of("quantity", "qty", "units").contains(String.join("", of(column)));
  }
}
