package dev.refinery.sql.scalar;

import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Types;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.IllegalFormatException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.data.binary.BinaryStringDataUtil;
import org.apache.flink.table.runtime.functions.SqlFunctionUtils;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Functions of text. They count code points, and know no locale. */
final class Texts {
  private static final Pattern WORD = Pattern.compile("([\\p{L}\\p{N}])([\\p{L}\\p{N}\\p{M}]*)");

  private static final Set<Long> SHA2_BITS = Set.of(224L, 256L, 384L, 512L);

  /** One row must not take all memory. */
  private static final int LENGTH_MAX = 100_000_000;

  private Texts() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    if (call.is("CONCAT_WS")) {
      return row ->
          BinaryStringDataUtil.concatWs(
              (BinaryStringData) args.get(0).of(row),
              args.stream().skip(1).map(arg -> (BinaryStringData) arg.of(row)).toList());
    } else if (call.is("ELT")) {
      return row ->
          args.get(0).of(row) instanceof Number index
                  && index.longValue() > 0
                  && index.longValue() < args.size()
              ? args.get(index.intValue()).of(row)
              : null;
    } else if (call.is("SHA2") && !SHA2_BITS.contains(Literal.integer(call.arg(1)).orElse(256))) {
      throw new RowFailure("SHA2 has 224, 256, 384 or 512 bits");
    } else if (call.is("PRINTF")) {
      return printf(call, args);
    } else if (call.is("ENCODE") || call.is("DECODE")) {
      return Args.strict(
          Args.prepared(call, args, 1, Texts::charset),
          call.is("ENCODE")
              ? a -> encode(a.text(0), a.get(1, Charset.class))
              : a -> decode(a.get(0, byte[].class), a.get(1, Charset.class)));
    }
    Args.Body body =
        call.args().stream().anyMatch(arg -> arg.type().equals(Types.BYTES)) ? null : body(call);
    return body == null ? null : Args.strict(args, body);
  }

  private static Args.@Nullable Body body(Call call) {
    return switch (call.name()) {
      case "||", "CONCAT" -> Types.isText(call.type()) ? Texts::concat : null;
      case "UPPER" -> a -> a.text(0).toUpperCase(Locale.ROOT);
      case "LOWER" -> a -> a.text(0).toLowerCase(Locale.ROOT);
      case "INITCAP" -> a -> capitalized(a.text(0));
      case "CHAR_LENGTH", "CHARACTER_LENGTH" -> a -> binary(a, 0).numChars();
      case "SUBSTRING", "SUBSTR" ->
          a ->
              BinaryStringDataUtil.substringSQL(
                  binary(a, 0), a.count(1), a.count(2, Integer.MAX_VALUE));
      case "LEFT" -> a -> slice(a.text(0), 0, a.count(1));
      case "RIGHT" ->
          a -> slice(a.text(0), (long) length(a.text(0)) - a.count(1), Integer.MAX_VALUE);
      case "OVERLAY" ->
          a -> overlay(a.text(0), a.text(1), a.count(2), a.count(3, length(a.text(1))));
      case "TRIM BOTH" -> a -> trim(a.text(1), a.text(0), a.text(0));
      case "TRIM LEADING" -> a -> trim(a.text(1), a.text(0), "");
      case "TRIM TRAILING" -> a -> trim(a.text(1), "", a.text(0));
      case "BTRIM" -> a -> trim(a.text(0), trimmed(a), trimmed(a));
      case "LTRIM" -> a -> trim(a.text(0), trimmed(a), "");
      case "RTRIM" -> a -> trim(a.text(0), "", trimmed(a));
      case "LPAD" -> a -> pad(a.text(0), a.count(1), a.text(2), true);
      case "RPAD" -> a -> pad(a.text(0), a.count(1), a.text(2), false);
      case "REPEAT" -> a -> repeat(a.text(0), a.count(1));
      case "REPLACE" ->
          a -> a.text(1).isEmpty() ? a.get(0) : a.text(0).replace(a.text(1), a.text(2));
      case "POSITION", "LOCATE" -> a -> position(a.text(1), a.text(0), a.count(2, 1));
      case "INSTR" ->
          a -> {
            if (a.count(3, 1) < 1) {
              throw new RowFailure("INSTR counts occurrences from 1");
            }
            return SqlFunctionUtils.instr(binary(a, 0), binary(a, 1), a.count(2, 1), a.count(3, 1));
          };
      case "SPLIT_INDEX" ->
          Types.isText(call.arg(1).type())
              ? a -> SqlFunctionUtils.splitIndex(a.text(0), a.text(1), a.count(2))
              : a -> SqlFunctionUtils.splitIndex(a.text(0), character(a.number(1)), a.count(2));
      case "SPLIT" -> a -> new GenericArrayData(split(binary(a, 0), binary(a, 1)));
      case "ASCII" -> a -> a.text(0).codePoints().findFirst().orElse(0);
      case "CHR" -> a -> character(a.number(0));
      case "FROM_BASE64" -> a -> fromBase64(a.text(0));
      default -> null;
    };
  }

  private static BinaryStringData binary(Args args, int index) {
    return args.get(index, BinaryStringData.class);
  }

  private static String concat(Args args) {
    StringBuilder all = new StringBuilder();
    for (int i = 0; i < args.size(); i++) {
      all.append(args.text(i));
    }
    return all.toString();
  }

  /** Java formats numbers and booleans. Any other value goes as its text. */
  private static Eval printf(Call call, List<Eval> args) {
    List<Eval> values =
        Casts.all(
            call,
            args,
            i ->
                call.arg(i)
                        .type()
                        .isAnyOf(LogicalTypeFamily.DATETIME, LogicalTypeFamily.BINARY_STRING)
                    ? Types.STRING
                    : call.arg(i).type());
    return row -> {
      Object format = values.get(0).of(row);
      Object[] rest =
          values.stream()
              .skip(1)
              .map(value -> value.of(row))
              .map(value -> value instanceof DecimalData exact ? exact.toBigDecimal() : value)
              .toArray();
      try {
        return format == null
            ? null
            : StringData.fromString(String.format(Locale.US, format.toString(), rest));
      } catch (IllegalFormatException e) {
        throw new RowFailure(
            "PRINTF cannot write %s as '%s'".formatted(Arrays.toString(rest), format));
      }
    };
  }

  private static Object[] split(BinaryStringData text, BinaryStringData separator) {
    return separator.numChars() == 0
        ? text.toString()
            .codePoints()
            .mapToObj(Character::toString)
            .map(StringData::fromString)
            .toArray()
        : BinaryStringDataUtil.splitByWholeSeparatorPreserveAllTokens(text, separator);
  }

  private static String capitalized(String text) {
    return WORD.matcher(text)
        .replaceAll(
            word ->
                Character.toString(Character.toTitleCase(word.group(1).codePointAt(0)))
                    + word.group(2).toLowerCase(Locale.ROOT));
  }

  static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** What the text has from one place up to another, counted from 0. */
  static String slice(String text, long from, long to) {
    int end = (int) Math.max(0, Math.min(to, length(text)));
    int start = (int) Math.max(0, Math.min(from, end));
    return text.substring(text.offsetByCodePoints(0, start), text.offsetByCodePoints(0, end));
  }

  private static String overlay(String text, String part, long from, int length) {
    if (from < 1) {
      throw new RowFailure("OVERLAY counts from 1, not from " + from);
    }
    return slice(text, 0, from - 1) + part + slice(text, from - 1 + length, Long.MAX_VALUE);
  }

  private static int position(String text, String part, int from) {
    String rest = slice(text, from - 1L, Long.MAX_VALUE);
    int index = rest.indexOf(part);
    return index < 0 ? 0 : length(text) - length(rest) + rest.codePointCount(0, index) + 1;
  }

  private static String trimmed(Args args) {
    return args.size() > 1 ? args.text(1) : " ";
  }

  private static String trim(String text, String leading, String trailing) {
    int start = 0;
    int end = text.length();
    while (start < end && leading.indexOf(text.codePointAt(start)) >= 0) {
      start = text.offsetByCodePoints(start, 1);
    }
    while (start < end && trailing.indexOf(text.codePointBefore(end)) >= 0) {
      end = text.offsetByCodePoints(end, -1);
    }
    return text.substring(start, end);
  }

  static @Nullable String pad(String text, int length, String filler, boolean left) {
    if (length < 0 || filler.isEmpty()) {
      return null;
    }
    int missing = length - length(text);
    String padding = slice(repeat(filler, missing / length(filler) + 1L), 0, missing);
    return slice(left ? padding + text : text + padding, 0, length);
  }

  private static String repeat(String text, long times) {
    if (text.length() * times > LENGTH_MAX) {
      throw new RowFailure("A text would have over %d characters".formatted(LENGTH_MAX));
    }
    return text.repeat((int) Math.max(0, times));
  }

  private static String character(long code) {
    if (code < 0
        || code > Character.MAX_CODE_POINT
        || Character.getType((int) code) == Character.SURROGATE) {
      throw new RowFailure(code + " is the code of no character");
    }
    return Character.toString((int) code);
  }

  private static String fromBase64(String text) {
    try {
      return decode(Base64.getDecoder().decode(text), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      throw new RowFailure("'%s' is not Base64".formatted(text));
    }
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new RowFailure("'%s' is no character set, such as 'UTF-8'".formatted(name));
    }
  }

  private static byte[] encode(String text, Charset charset) {
    try {
      ByteBuffer bytes = charset.newEncoder().encode(CharBuffer.wrap(text));
      byte[] exact = new byte[bytes.remaining()];
      bytes.get(exact);
      return exact;
    } catch (CharacterCodingException e) {
      throw new RowFailure("'%s' cannot be written in %s".formatted(text, charset));
    }
  }

  static String decode(byte[] bytes, Charset charset) {
    try {
      return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new RowFailure(
          "x'%s' is no text in %s".formatted(HexFormat.of().formatHex(bytes), charset));
    }
  }
}
