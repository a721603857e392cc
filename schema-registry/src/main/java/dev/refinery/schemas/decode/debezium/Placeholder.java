package dev.refinery.schemas.decode.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.primitives.Bytes;
import dev.refinery.schemas.decode.json.JsonDocuments;
import dev.refinery.schemas.decode.json.JsonTree;
import dev.refinery.schemas.decode.json.JsonTree.Digits;
import dev.refinery.schemas.decode.json.JsonTree.Members;
import dev.refinery.schemas.record.Fault;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Debezium sends for a value that the database's log leaves out, in each type's form. */
public final class Placeholder {
  private static final String TEXT = "__debezium_unavailable_value";
  private static final byte[] BYTES = TEXT.getBytes(UTF_8);

  /** As text, as bytes, as a UUID, and as an hstore in JSON. */
  private static final Set<String> SPELLINGS =
      Set.of(
          TEXT,
          Base64.getEncoder().encodeToString(BYTES),
          UUID.nameUUIDFromBytes(BYTES).toString(),
          "{\"" + TEXT + "\":\"" + TEXT + "\"}");

  private static final int SPELLING_LENGTH_MAX = 100;

  /** A bit for the length of each spelling, modulo 64, which few other texts get past. */
  private static final long LENGTHS =
      SPELLINGS.stream().mapToLong(text -> 1L << text.length()).reduce(0, (a, b) -> a | b);

  /** What the first text or number inside a placeholder begins with. */
  private static final List<byte[]> BEGINNINGS =
      Stream.concat(SPELLINGS.stream().map(text -> text.substring(0, 8)), Stream.of("95"))
          .map(text -> text.getBytes(UTF_8))
          .toList();

  /** An array of numbers has one for each byte, and so has one of dates or times. */
  private static final List<Digits> NUMBERS =
      Bytes.asList(BYTES).stream().map(each -> new Digits(each.toString())).toList();

  private static final Set<Object> TIMES =
      ConnectTimes.BY_NAME.values().stream()
          .map(type -> type.array().spelling().apply(NUMBERS))
          .collect(Collectors.toSet());

  private Placeholder() {}

  /** Whether the value that the parser of this document has just reached is one. It stays there. */
  public static boolean isAt(JsonParser parser, byte[] document, JsonDocuments json)
      throws IOException {
    if (parser.hasToken(JsonToken.VALUE_STRING)) {
      return hasItsLength(parser.getTextLength()) && is(parser.getText());
    } else if (!parser.currentToken().isStructStart()) {
      return false;
    }
    int start = (int) parser.currentTokenLocation().getByteOffset();
    if (!beginsLikeOne(document, start + 1)) {
      return false;
    }
    try (JsonParser ahead = json.reopen(document, start)) {
      ahead.nextToken();
      return is(JsonTree.read(ahead));
    } catch (IOException | Fault leftToTheReader) {
      return false;
    }
  }

  /** For the bytes of a text that has no escapes. */
  public static boolean isAt(byte[] record, int start, int end) {
    return hasItsLength(end - start)
        && beginsLikeOne(record, start)
        && is(new String(record, start, end - start, UTF_8));
  }

  private static boolean hasItsLength(int length) {
    return (LENGTHS >>> length & 1) != 0;
  }

  private static boolean beginsLikeOne(byte[] json, int from) {
    int at = from;
    while (at < json.length && (json[at] == '"' || Character.isWhitespace(json[at]))) {
      at++;
    }
    for (byte[] beginning : BEGINNINGS) {
      int end = Math.min(json.length, at + beginning.length);
      if (Arrays.equals(json, at, end, beginning, 0, beginning.length)) {
        return true;
      }
    }
    return false;
  }

  static boolean is(@Nullable Object value) {
    if (value instanceof String text) {
      return text.length() <= SPELLING_LENGTH_MAX && SPELLINGS.contains(text);
    } else if (value instanceof Members map) {
      return map.names().size() == 1 && TEXT.equals(map.get(TEXT));
    } else if (value instanceof List<?> list && list.size() == BYTES.length) {
      return TIMES.contains(list)
          || IntStream.range(0, BYTES.length).allMatch(i -> spells(list.get(i), i));
    }
    return value instanceof List<?> list && list.size() == 1 && is(list.get(0));
  }

  private static boolean spells(@Nullable Object element, int index) {
    String number = NUMBERS.get(index).text();
    if (element instanceof String text) {
      // A decimal without its schema has lost its point.
      Digits unscaled = ConnectType.fromBase64(text, 0);
      return isPadded(text, number + ".")
          || text.equals(number)
          || (unscaled != null && isPadded(unscaled.text(), number));
    }
    return element instanceof Digits digits
        && (digits.text().equals(number) || isPadded(digits.text(), number + "."));
  }

  private static boolean isPadded(String text, String start) {
    return text.startsWith(start) && text.chars().skip(start.length()).allMatch(c -> c == '0');
  }
}
