package dev.refinery.schemas.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.refinery.model.NumberPattern;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.Fault;
import java.io.IOException;
import java.math.BigDecimal;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** The parser's current string, number or boolean, and what it can be read as. Reused. */
public final class Scalar {
  /** A decimal pin with this many places says that the point in 1.234 is a decimal point. */
  public static final int THOUSANDS_DIGITS = 3;

  private final Numeral numeral = new Numeral();
  private final Moment moment = new Moment();
  private char[] text = {};
  private int start;
  private int end;
  private int trimmedStart;
  private int trimmedEnd;
  private boolean quoted;
  private boolean inKey;
  private boolean cut;
  private Encoding encoding = Encoding.JSON;
  private @Nullable ValueType written;

  /** The cell as its file has it, if it has been restated. */
  private @Nullable String cell;

  /** The type is the one that the record declares for the value. */
  public void load(
      JsonParser parser, Encoding recordEncoding, @Nullable ValueType type, boolean ofKey)
      throws IOException {
    load(
        parser.getTextCharacters(),
        parser.getTextOffset(),
        parser.getTextLength(),
        parser.hasToken(JsonToken.VALUE_STRING));
    encoding = recordEncoding;
    written = type;
    inKey = ofKey;
  }

  /** A value of plain JSON. */
  public void load(char[] characters, int from, int length, boolean inQuotes) {
    written = null;
    inKey = false;
    cut = false;
    cell = null;
    text = characters;
    start = from;
    end = from + length;
    quoted = inQuotes;
    encoding = Encoding.JSON;
    trimmedStart = start;
    trimmedEnd = end;
    while (trimmedStart < trimmedEnd && isSpace(text[trimmedStart])) {
      trimmedStart++;
    }
    while (trimmedStart < trimmedEnd && isSpace(text[trimmedEnd - 1])) {
      trimmedEnd--;
    }
  }

  public @Nullable ValueType written() {
    return written;
  }

  /**
   * Puts a plain number in the place of text that is one in this pattern.
   *
   * @return false for text that has the pattern's separator without following the pattern
   */
  public boolean respell(NumberPattern pattern) {
    String plain = quoted ? pattern.plain(trimmed()) : null;
    if (plain != null) {
      replace(plain);
    }
    return plain != null || !quoted || !pattern.hasSeparator(trimmed());
  }

  /** Puts a plain number or date in the place of text that is one in its file's spelling. */
  public void respell(@Nullable CellSpelling spelling) {
    if (spelling != null && spelling.restates() && quoted) {
      cell = trimmed();
      String plain = spelling.plain(cell);
      if (plain != null) {
        replace(plain);
      }
    }
  }

  private void replace(String plain) {
    text = plain.toCharArray();
    start = 0;
    trimmedStart = 0;
    end = text.length;
    trimmedEnd = end;
    encoding = Encoding.TEXT;
  }

  public String asWritten() {
    return cell == null ? trimmed() : cell;
  }

  /** The kinds, besides text, that inference may choose for this value. */
  public int kinds() {
    if (isNumber(false)) {
      return numeral.maybeThousands() ? 0 : numeral.kinds();
    }
    if (toBoolean(false) != null) {
      return Kind.BOOLEAN.bit();
    }
    return isIsoMoment(false) && keepsApart() ? moment.kind().bit() : 0;
  }

  /** Whether it was read as a time, and had digits below the microsecond. */
  public boolean wasCut() {
    return cut;
  }

  /** For a time that has just been read. Two keys may differ in the digits that it lacks. */
  private boolean keepsApart() {
    cut = moment.isCut();
    return !(cut && inKey);
  }

  /** Flink's internal value, or null if the value does not fit. A pin admits more spellings. */
  public @Nullable Object as(ValueType type, boolean pinned, @Nullable TimePatterns patterns)
      throws Fault {
    return written == null
        ? asSpelled(type, pinned, patterns)
        : asDeclared(written.kind(), type, pinned, patterns);
  }

  private @Nullable Object asDeclared(
      Kind declared, ValueType type, boolean pinned, @Nullable TimePatterns patterns) throws Fault {
    Kind column = type.kind();
    if (declared.isFloating() && column.isFloating()) {
      boolean number = !quoted && numeral.parse(text, start, end, false);
      return DeclaredValues.floating(trimmed(), number, declared, column);
    } else if (declared == Kind.BYTES && column != Kind.BYTES) {
      return column == Kind.STRING ? DeclaredValues.text(trimmed()) : null;
    } else if (declared != Kind.BYTES && column == Kind.BYTES) {
      return declared == Kind.STRING ? toText().toBytes() : null;
    }
    boolean staysText = declared == Kind.STRING && column != Kind.STRING && !pinned;
    return staysText ? null : asSpelled(type, pinned, patterns);
  }

  /** Like {@link #as}, for a value without a declared type. */
  public @Nullable Object asSpelled(ValueType type, boolean pinned, @Nullable TimePatterns patterns)
      throws Fault {
    return switch (type.kind()) {
      case STRING, JSON -> toText();
      case BIGINT -> isPlainNumber(pinned) ? numeral.toLong() : null;
      case INT -> isPlainNumber(pinned) ? toInt(numeral.toLong()) : null;
      case DOUBLE -> isPlainNumber(pinned) ? numeral.toDouble() : null;
      case DECIMAL ->
          isNumber(pinned) && (!numeral.maybeThousands() || type.scale() >= THOUSANDS_DIGITS)
              ? numeral.toDecimal(type.precision(), type.scale())
              : null;
      case BOOLEAN -> toBoolean(pinned);
      case DATE, TIMESTAMP, INSTANT -> toMoment(type.kind(), pinned, patterns);
      case TIME -> DeclaredValues.time(trimmed());
      case BYTES -> quoted && (pinned || written != null) ? DeclaredValues.bytes(trimmed()) : null;
      case FLOAT, STRUCT, MAP -> null;
    };
  }

  /** The number that a pin could read here. */
  public @Nullable BigDecimal number() {
    return isNumber(true) ? numeral.exact() : null;
  }

  public boolean isNumber() {
    return isNumber(false);
  }

  /** Whether this is text such as 007 or +44, which only a pin would read as a number. */
  public boolean isCodeLike() {
    return quoted && isNumber(true) && numeral.codeLike();
  }

  /** Whether this is text that, read as a number, could become another row's key. */
  public boolean isAmbiguousKey() {
    return quoted && written == null && isNumber(false) && numeral.hasPaddedFraction();
  }

  public boolean maybeThousands() {
    return isNumber(true) && numeral.maybeThousands();
  }

  /** A JSON escape can spell half of a surrogate pair, which UTF-8 would turn into '?'. */
  public void requireWholeCharacters() throws Fault {
    for (int i = start; i < end; i++) {
      if (Character.isSurrogate(text[i])
          && !(i + 1 < end && Character.isSurrogatePair(text[i], text[++i]))) {
        throw new Fault(
            Fault.Rule.MALFORMED,
            "a string is not valid Unicode: it holds half of a surrogate pair");
      }
    }
  }

  /** The value as a message shows it. */
  public String shown() {
    String excerpt = Fault.excerpt(cell == null ? new String(text, start, end - start) : cell);
    return quoted ? '"' + excerpt + '"' : excerpt;
  }

  public String trimmed() {
    return new String(text, trimmedStart, trimmedEnd - trimmedStart);
  }

  private StringData toText() throws Fault {
    byte[] ascii = new byte[end - start];
    int seen = 0;
    for (int i = 0; i < ascii.length; i++) {
      char c = text[start + i];
      seen |= c;
      ascii[i] = (byte) c;
    }
    if (seen < 0x80) {
      return StringData.fromBytes(ascii);
    }
    requireWholeCharacters();
    return StringData.fromBytes(new String(text, start, end - start).getBytes(UTF_8));
  }

  private boolean isTypedByText(boolean pinned) {
    return !quoted || pinned || encoding != Encoding.JSON;
  }

  private boolean isNumber(boolean pinned) {
    boolean decimalComma = quoted && encoding == Encoding.TEXT_DECIMAL_COMMA;
    return isTypedByText(pinned)
        && numeral.parse(text, trimmedStart, trimmedEnd, decimalComma)
        && (!quoted || pinned || !numeral.codeLike());
  }

  private boolean isPlainNumber(boolean pinned) {
    return isNumber(pinned) && !numeral.maybeThousands();
  }

  private static @Nullable Integer toInt(@Nullable Long value) {
    return value != null && value == value.intValue() ? value.intValue() : null;
  }

  private @Nullable Boolean toBoolean(boolean pinned) {
    if (!isTypedByText(pinned)) {
      return null;
    }
    if (spells("true")) {
      return true;
    }
    return spells("false") ? false : null;
  }

  private boolean spells(String lowerCaseWord) {
    if (trimmedEnd - trimmedStart != lowerCaseWord.length()) {
      return false;
    }
    for (int i = 0; i < lowerCaseWord.length(); i++) {
      if (Character.toLowerCase(text[trimmedStart + i]) != lowerCaseWord.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private boolean isIsoMoment(boolean pinned) {
    return isTypedByText(pinned)
        ? moment.parse(text, trimmedStart, trimmedEnd)
        : moment.parse(text, start, end);
  }

  private @Nullable Object toMoment(Kind kind, boolean pinned, @Nullable TimePatterns patterns) {
    // Patterns come first, as yyyy-dd-MM would otherwise be misread on twelve days of each month.
    boolean read = (patterns != null && patterns.read(trimmed(), moment)) || isIsoMoment(pinned);
    return read && keepsApart() && (pinned || moment.kind() == kind) ? moment.as(kind) : null;
  }

  private static boolean isSpace(char c) {
    return c == ' ' || c == '\t';
  }
}
