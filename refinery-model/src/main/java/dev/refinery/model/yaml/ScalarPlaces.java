package dev.refinery.model.yaml;

import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.regex.MatchResult;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** Finds where the characters of a YAML value are written, which the parser does not keep. */
final class ScalarPlaces {
  private ScalarPlaces() {}

  /** The value as written in the file of this name, which has its visible characters in order. */
  static Sql of(String name, ScalarNode node) {
    Mark start = node.getStartMark().orElseThrow();
    int[] file = start.getBuffer();
    int length = node.getEndMark().orElseThrow().getIndex() - start.getIndex();
    int end = Math.min(file.length, start.getPointer() + length);
    ScalarStyle style = node.getScalarStyle();
    String value = node.getValue();
    NavigableMap<Integer, Place> anchors = new TreeMap<>();
    boolean inHeader = style == ScalarStyle.LITERAL || style == ScalarStyle.FOLDED;
    boolean inStep = false;
    int line = start.getLine() + 1;
    int column = start.getColumn() + 1;
    int offset = nextVisible(value, 0);
    for (int at = start.getPointer(); at < end && offset < value.length(); at++) {
      boolean escaped = style == ScalarStyle.DOUBLE_QUOTED && at > 0 && file[at - 1] == '\\';
      if (inHeader
          || file[at] != value.codePointAt(offset)
          || (escaped && Character.isLetter(file[at]))) {
        inStep = false;
      } else {
        if (!inStep) {
          anchors.put(offset, new Place(name, line, column));
        }
        int next = offset + Character.charCount(file[at]);
        offset = nextVisible(value, next);
        inStep = offset == next;
      }
      column++;
      if (file[at] == '\n') {
        inHeader = false;
        line++;
        column = 1;
      }
    }
    return new Sql(
        value,
        anchors.isEmpty()
            ? new Place(name, start.getLine() + 1, start.getColumn() + 1)
            : anchors.firstEntry().getValue(),
        anchors);
  }

  /** The same places for {@code text}, in which each variable has given way to its value. */
  static Sql substituted(
      Sql written,
      String text,
      Iterable<MatchResult> variables,
      ToIntFunction<MatchResult> lengthOfValue) {
    NavigableMap<Integer, Place> anchors = new TreeMap<>(written.anchors());
    int shift = 0;
    for (MatchResult variable : variables) {
      anchors.tailMap(variable.start() + shift, false).clear();
      int after = shift + lengthOfValue.applyAsInt(variable) - variable.group().length();
      anchors.put(variable.end() + after, written.placeOf(variable.end()));
      written
          .anchors()
          .tailMap(variable.end())
          .forEach((offset, place) -> anchors.put(offset + after, place));
      shift = after;
    }
    return new Sql(text, written.place(), anchors);
  }

  private static int nextVisible(String value, int from) {
    int offset = from;
    while (offset < value.length() && Character.isWhitespace(value.charAt(offset))) {
      offset++;
    }
    return offset;
  }
}
