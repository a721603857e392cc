package dev.refinery.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * One step of a seeded schedule.
 *
 * @param turn rises by one with each fault of the kind, so that its variants take turns
 * @param dice chooses whatever else there is to choose
 * @param moment from 0 to 1: how far into a recovery, or into the time between commits, it strikes
 * @param overlaps whether it strikes before the jobs have recovered from the fault before it
 */
record Fault(Kind kind, int turn, int dice, double moment, boolean overlaps) {
  private static final double OVERLAP_CHANCE = 0.7;

  enum Kind {
    KILL(2, true),
    DEATH_IN_COMMIT(1, true),
    BROKER_RESTART(2, true),
    LOST_REPLY(4, true),
    NEW_FIELD(2, true),
    // These five mean little unless the jobs have good checkpoints when they strike.
    LOST_CHECKPOINTS(1, false),
    STALE_CHECKPOINTS(1, false),
    DAMAGED_CHECKPOINT(1, false),
    RESCALE(1, false),
    EDIT(2, false);

    private final int share;
    private final boolean mayOverlap;

    Kind(int share, boolean mayOverlap) {
      this.share = share;
      this.mayOverlap = mayOverlap;
    }
  }

  /** Begins with each kind once. No two faults in a row overlap. */
  static List<Fault> schedule(long seed, int count) {
    Random random = new Random(seed);
    List<Kind> kinds = new ArrayList<>(List.of(Kind.values()));
    Collections.shuffle(kinds, random);
    while (kinds.size() < count) {
      List<Kind> deck = new ArrayList<>();
      for (Kind kind : Kind.values()) {
        deck.addAll(Collections.nCopies(kind.share, kind));
      }
      Collections.shuffle(deck, random);
      kinds.addAll(deck);
    }
    Random details = new Random(~seed);
    Map<Kind, Integer> turns = new EnumMap<>(Kind.class);
    List<Fault> faults = new ArrayList<>();
    boolean overlaps = true;
    for (Kind kind : kinds.subList(0, count)) {
      overlaps = details.nextDouble() < OVERLAP_CHANCE && kind.mayOverlap && !overlaps;
      int turn = turns.merge(kind, details.nextInt(1000), (last, unused) -> last + 1);
      faults.add(new Fault(kind, turn, details.nextInt(1000), details.nextDouble(), overlaps));
    }
    return faults;
  }

  <T> T inTurn(List<T> variants) {
    return variants.get(turn % variants.size());
  }

  <T> T anyOf(List<T> choices) {
    return choices.get(dice % choices.size());
  }
}
