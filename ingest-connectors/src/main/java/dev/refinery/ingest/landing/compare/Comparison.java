package dev.refinery.ingest.landing.compare;

import dev.refinery.ingest.landing.compare.Fingerprints.Fingerprint;
import dev.refinery.ingest.landing.compare.Fingerprints.Kind;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Compares a file's new content with the records that it has landed. Indexes count from 0. */
public final class Comparison {
  /**
   * What a new content changes.
   *
   * @param landing the new records that must land
   * @param staying the earlier records that stand for the other new ones
   */
  public record Difference(BitSet landing, BitSet staying) {}

  /** Numbers the hashes that the earlier records have; any other gets a negative number. */
  private static final class Numbering {
    private final long[] sorted;
    private final ToLongFunction<Fingerprint> hash;

    Numbering(FingerprintList prints, ToLongFunction<Fingerprint> hash) {
      this.hash = hash;
      sorted = new long[prints.size()];
      Arrays.setAll(sorted, i -> hash.applyAsLong(prints.get(i)));
      Arrays.sort(sorted);
    }

    int of(Fingerprint print) {
      return Arrays.binarySearch(sorted, hash.applyAsLong(print));
    }
  }

  private final FingerprintList earlier;
  private final FingerprintList now;
  private final Numbering wholes;

  /** How often each record is among the earlier ones. */
  private final int[] had;

  public Comparison(FingerprintList earlier, FingerprintList now) {
    this.earlier = earlier;
    this.now = now;
    wholes = new Numbering(earlier, Fingerprint::whole);
    had = counts(earlier);
  }

  private int[] counts(FingerprintList prints) {
    int[] counts = new int[earlier.size()];
    for (int i = 0; i < prints.size(); i++) {
      int whole = wholes.of(prints.get(i));
      if (whole >= 0) {
        counts[whole]++;
      }
    }
    return counts;
  }

  /** The records to add, if the content begins with all the earlier ones, in any order. */
  public Optional<BitSet> growth() {
    int[] unmatched = had.clone();
    long missing =
        IntStream.range(0, earlier.size())
            .filter(i -> earlier.get(i).kind() != Kind.NOTHING)
            .count();
    BitSet landing = new BitSet();
    for (int i = 0; i < now.size(); i++) {
      Fingerprint print = now.get(i);
      int whole = wholes.of(print);
      boolean isData = print.kind() != Kind.NOTHING;
      if (whole >= 0 && unmatched[whole] > 0) {
        unmatched[whole]--;
        missing -= isData ? 1 : 0;
      } else if (isData && missing > 0) {
        return Optional.empty();
      } else {
        landing.set(i);
      }
    }
    return missing == 0 ? Optional.of(landing) : Optional.empty();
  }

  /** An earlier record of each key that the new content lacks. */
  public int[] lostKeys() {
    Numbering keys = new Numbering(earlier, Fingerprint::key);
    BitSet seen = new BitSet();
    for (int i = 0; i < now.size(); i++) {
      int key = keys.of(now.get(i));
      if (key >= 0) {
        seen.set(key);
      }
    }
    IntStream.Builder lost = IntStream.builder();
    for (int i = 0; i < earlier.size(); i++) {
      int key = keys.of(earlier.get(i));
      if (earlier.get(i).kind().hasKey() && !seen.get(key)) {
        seen.set(key);
        lost.add(i);
      }
    }
    return lost.build().toArray();
  }

  /**
   * For a source with a key. Where the content still has the record that won its slot, only what
   * follows it in that slot lands. In any other slot, all lands from the first record that is new,
   * and at least the last.
   */
  public Difference byKey() {
    Numbering slots = new Numbering(earlier, Fingerprint::slot);
    int[] winners = new int[earlier.size()];
    for (int i = 0; i < earlier.size(); i++) {
      winners[slots.of(earlier.get(i))] = wholes.of(earlier.get(i));
    }
    int[] lastOfSlot = new int[earlier.size()];
    for (int i = 0; i < now.size(); i++) {
      int slot = slots.of(now.get(i));
      if (slot >= 0) {
        lastOfSlot[slot] = i;
      }
    }
    int[] has = counts(now);
    int[] matched = new int[earlier.size()];
    BitSet landingSlots = new BitSet();
    BitSet landing = new BitSet();
    Followers followers = new Followers();
    for (int i = 0; i < now.size(); i++) {
      Fingerprint print = now.get(i);
      int slot = slots.of(print);
      int whole = wholes.of(print);
      boolean isKnown = whole >= 0 && matched[whole] < had[whole];
      if (slot < 0
          || landingSlots.get(slot)
          || followers.includes(print)
          || (has[winners[slot]] == 0 && (!isKnown || lastOfSlot[slot] == i))) {
        landing.set(i);
        followers.follow(print);
        if (slot >= 0) {
          landingSlots.set(slot);
        }
      } else if (isKnown
          && ++matched[whole] == Math.min(had[whole], has[whole])
          && whole == winners[slot]) {
        landingSlots.set(slot);
      }
    }
    BitSet staying = new BitSet();
    for (int i = earlier.size() - 1; i >= 0; i--) {
      staying.set(i, matched[wholes.of(earlier.get(i))]-- > 0);
    }
    return new Difference(landing, staying);
  }

  /** The records that must land again to stay behind one that lands, whatever their slots. */
  private final class Followers {
    private final Numbering keys = new Numbering(earlier, Fingerprint::key);
    private final BitSet landed = new BitSet();
    private final BitSet landedUnordered = new BitSet();
    private boolean truncated;
    private boolean anyLanded;

    void follow(Fingerprint print) {
      int key = keys.of(print);
      if (key >= 0) {
        landed.set(key);
        landedUnordered.set(key, landedUnordered.get(key) || print.kind() == Kind.UNORDERED);
      }
      truncated |= print.kind() == Kind.TRUNCATE;
      anyLanded |= print.kind().hasKey();
    }

    /** Takes a record of a slot that the earlier ones have. */
    boolean includes(Fingerprint print) {
      int key = keys.of(print);
      return truncated
          || (print.kind() == Kind.TRUNCATE && anyLanded)
          || landedUnordered.get(key)
          || (print.kind() == Kind.UNORDERED && landed.get(key));
    }
  }
}
