package dev.refinery.schemas.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A header that limits a {@link LandingHeaders#replaces replacing} record without a row to some
 * earlier records of its partition. It lists their offsets, as the raw table has them, like {@code
 * 3-7,9-9}.
 */
public final class VoidedOffsets {

  /** Keeps a header well below Kafka's limit on a message. */
  private static final int RANGES_MAX = 10_000;

  private static final Pattern RANGE = Pattern.compile("([0-9]{1,18})-([0-9]{1,18})");

  /** Both ends are included. */
  public record Range(long first, long last) {}

  private VoidedOffsets() {}

  /** The values for as many records as these ascending offsets need. */
  public static List<byte[]> headers(long[] offsets) {
    List<Range> ranges = new ArrayList<>();
    int first = 0;
    for (int i = 0; i < offsets.length; i++) {
      if (i + 1 == offsets.length || offsets[i + 1] != offsets[i] + 1) {
        ranges.add(new Range(offsets[first], offsets[i]));
        first = i + 1;
      }
    }
    return Lists.partition(ranges, RANGES_MAX).stream()
        .map(some -> some.stream().map(it -> it.first() + "-" + it.last()).collect(joining(",")))
        .map(text -> text.getBytes(UTF_8))
        .toList();
  }

  /** Any producer can set the header, so what makes no sense is passed over. */
  public static List<Range> parse(byte[] header) {
    List<Range> ranges = new ArrayList<>();
    for (Matcher range = RANGE.matcher(new String(header, UTF_8)); range.find(); ) {
      ranges.add(new Range(Long.parseLong(range.group(1)), Long.parseLong(range.group(2))));
    }
    return ranges;
  }
}
