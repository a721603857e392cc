package dev.refinery.job;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;

/** An order in which a job could read a topic: partitions take turns, and each keeps its own. */
public final class ReadingOrder {
  private ReadingOrder() {}

  public static <T> List<T> random(List<T> sent, Function<T, Integer> partition, Random random) {
    List<T> turns = new ArrayList<>(sent);
    Collections.shuffle(turns, random);
    Map<Integer, Deque<T>> partitions =
        sent.stream()
            .collect(Collectors.groupingBy(partition, Collectors.toCollection(ArrayDeque::new)));
    return turns.stream().map(turn -> partitions.get(partition.apply(turn)).removeFirst()).toList();
  }
}
