package dev.refinery.cli.status.page;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Places boxes in columns, each near the boxes that lead to it, and routes the lines between. */
final class GraphLayout {
  private static final int COLUMN_GAP_MIN = 34;
  private static final int COLUMN_GAP_MAX = 150;
  private static final int BOX_GAP = 12;

  /** Its place is known once the layers are {@link #arrange arranged}. */
  static final class Box {
    private final int layer;
    private final int height;
    private final List<Box> inputs = new ArrayList<>();
    private int x;
    private int y;
    private int width;

    private Box(int layer, int width, int height) {
      this.layer = layer;
      this.width = width;
      this.height = height;
    }

    int x() {
      return x;
    }

    int y() {
      return y;
    }

    int width() {
      return width;
    }

    int height() {
      return height;
    }

    int middle() {
      return y + height / 2;
    }

    private int climb() {
      return inputs.stream().mapToInt(input -> Math.abs(input.middle() - middle())).max().orElse(0);
    }

    private int wantedMiddle() {
      return (int) inputs.stream().mapToInt(Box::middle).average().orElse(0);
    }
  }

  private final NavigableMap<Integer, List<Box>> layers = new TreeMap<>();

  /** A flat box keeps room for the one line by which another's lines cross the next layer. */
  private final Map<Box, Box> lanes = new HashMap<>();

  Box add(int layer, int width, int height) {
    Box box = new Box(layer, width, height);
    layers.computeIfAbsent(layer, unused -> new ArrayList<>()).add(box);
    return box;
  }

  boolean leadsOn(Box from, Box to) {
    return from.layer < to.layer;
  }

  /** Joins a box to one of a later layer. Call it once all boxes are there. */
  void connect(Box from, Box to) {
    Box last = from;
    for (int layer : layers.subMap(from.layer, false, to.layer, false).keySet()) {
      Box previous = last;
      last = lanes.computeIfAbsent(previous, unused -> add(layer, 0, 0));
      last.inputs.add(previous);
    }
    to.inputs.add(last);
  }

  void arrange(int top) {
    int right = 0;
    for (List<Box> boxes : layers.values()) {
      stack(boxes);
      int width = boxes.stream().mapToInt(Box::width).max().orElseThrow();
      // Steep lines need room, or they would run together.
      int climb = boxes.stream().mapToInt(Box::climb).max().orElseThrow();
      int x = right == 0 ? 1 : right + Math.min(COLUMN_GAP_MAX, COLUMN_GAP_MIN + climb / 2);
      for (Box box : boxes) {
        box.x = x;
        box.width = width;
      }
      right = x + width;
    }
    int highest = boxes().mapToInt(Box::y).min().orElse(0);
    boxes().forEach(box -> box.y += top - highest);
  }

  /** Boxes that want the same place share the distance from it. */
  private static void stack(List<Box> boxes) {
    boxes.sort(Comparator.comparingInt(Box::wantedMiddle));
    Deque<List<Box>> piles = new ArrayDeque<>();
    for (Box box : boxes) {
      List<Box> pile = new ArrayList<>(List.of(box));
      centre(pile);
      while (!piles.isEmpty()
          && overlaps(requireNonNull(Iterables.getLast(piles.getLast())), pile.get(0))) {
        pile.addAll(0, piles.removeLast());
        centre(pile);
      }
      piles.addLast(pile);
    }
  }

  private static boolean overlaps(Box upper, Box lower) {
    return upper.y + upper.height + BOX_GAP > lower.y;
  }

  private static void centre(List<Box> pile) {
    int y = 0;
    for (Box box : pile) {
      box.y = y;
      y += box.height + BOX_GAP;
    }
    int shift =
        (int) pile.stream().mapToInt(box -> box.wantedMiddle() - box.middle()).average().orElse(0);
    pile.forEach(box -> box.y += shift);
  }

  /** An SVG path from the side of one box to the side of another, at the height {@code y}. */
  String path(Box from, Box to, int y) {
    StringBuilder path = new StringBuilder("M" + (from.x + from.width) + " " + from.middle());
    Box last = from;
    for (Box lane = lanes.get(from);
        lane != null && lane.layer < to.layer;
        lane = lanes.get(lane)) {
      path.append(curve(last, lane.x, lane.y)).append('H').append(lane.x + lane.width);
      last = lane;
    }
    return path.append(curve(last, to.x, y)).toString();
  }

  private static String curve(Box from, int x, int y) {
    int half = (from.x + from.width + x) / 2;
    return "C" + half + " " + from.middle() + " " + half + " " + y + " " + x + " " + y;
  }

  /** The left side of a layer, if it has boxes. */
  Optional<Integer> left(int layer) {
    return Optional.ofNullable(layers.get(layer)).map(boxes -> boxes.get(0).x);
  }

  int width() {
    return boxes().mapToInt(box -> box.x + box.width + 1).max().orElse(0);
  }

  int height() {
    return boxes().mapToInt(box -> box.y + box.height + 1).max().orElse(0);
  }

  private Stream<Box> boxes() {
    return layers.values().stream().flatMap(List::stream);
  }
}
