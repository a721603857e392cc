package dev.refinery.model;

import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * A query or an expression.
 *
 * @param place of its first character
 * @param anchors by offset, where the text goes on after YAML has indented, folded or escaped it
 */
public record Sql(String text, Place place, NavigableMap<Integer, Place> anchors)
    implements Serializable {

  /** SQL that stands in its file as it is. */
  public Sql(String text, Place place) {
    this(text, place, new TreeMap<>());
  }

  public Sql {
    anchors = Collections.unmodifiableNavigableMap(new TreeMap<>(anchors));
  }

  /** Where a character is written. An offset outside the text stands for its nearer end. */
  public Place placeOf(int offset) {
    int wanted = Math.max(0, Math.min(offset, text.stripTrailing().length()));
    Map.Entry<Integer, Place> anchor =
        Objects.requireNonNullElse(anchors.floorEntry(wanted), Map.entry(0, place));
    String[] lines = text.substring(anchor.getKey(), wanted).split("\r\n?|\n", -1);
    String last = lines[lines.length - 1];
    Place from = anchor.getValue();
    int start = lines.length == 1 ? from.column() : 1;
    return new Place(
        from.file(),
        from.line() + lines.length - 1,
        from.column() == 0 ? 0 : start + last.codePointCount(0, last.length()));
  }
}
