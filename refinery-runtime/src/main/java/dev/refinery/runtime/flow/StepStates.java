package dev.refinery.runtime.flow;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.refinery.rows.Codec;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.rows.Packed;
import dev.refinery.runtime.state.Store;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Gives each step of a subtask a store, by its uid. The stores of uids that the job does not have
 * any more are dropped.
 */
final class StepStates {
  private static final Codec<Directory> DIRECTORY = new JavaSerialized<>(Directory.class);

  /** No number is used twice, so no step's reads meet another's deleted range. */
  private record Directory(int next, Map<String, Integer> numbers, Set<String> opening)
      implements Serializable {}

  /** One step's. */
  final class State {
    private final Store store;
    private final boolean isNew;
    private final boolean wasOpening;

    private State(String uid) {
      store = storeOf(requireNonNull(directory.numbers.get(uid)));
      isNew = !restored.numbers.containsKey(uid);
      wasOpening = directory.opening.contains(uid);
    }

    Store store() {
      return store;
    }

    boolean isNew() {
      return isNew;
    }

    boolean isOpening() {
      return wasOpening && !directory.opening.isEmpty();
    }
  }

  private final Store root;
  private final Directory restored;
  private Directory directory;

  StepStates(Store root, Set<String> uids) {
    this.root = root;
    restored =
        Objects.requireNonNullElse(
            root.part(0).get(DIRECTORY), new Directory(0, Map.of(), Set.of()));
    restored.numbers.forEach(
        (uid, number) -> {
          if (!uids.contains(uid)) {
            storeOf(number).clear();
          }
        });
    int next = restored.next;
    Map<String, Integer> numbers = new HashMap<>();
    Set<String> opening = new HashSet<>();
    for (String uid : uids) {
      Integer known = restored.numbers.get(uid);
      numbers.put(uid, known == null ? next++ : known);
      if (known == null || restored.opening.contains(uid)) {
        opening.add(uid);
      }
    }
    directory = new Directory(next, numbers, opening);
    if (!directory.equals(restored)) {
      root.part(0).set(directory, DIRECTORY);
    }
  }

  /** Every entry has this in its key, so the first few hundred steps get a single byte. */
  private Store storeOf(int number) {
    int small = 0xfe;
    return number + 1 < small
        ? root.part(number + 1)
        : root.part(small).at(new Packed(Ints.toByteArray(number)));
  }

  State of(String uid) {
    return new State(uid);
  }

  /** All steps have passed a barrier at which the job is whole. */
  void opened() {
    if (!directory.opening.isEmpty()) {
      directory = new Directory(directory.next, directory.numbers, Set.of());
      root.part(0).set(directory, DIRECTORY);
    }
  }
}
