package dev.refinery.model;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a misspelt name meant. */
public final class Spelling {
  private static final String OFFER = " Did you mean ";

  private Spelling() {}

  /** A sentence, with a leading space, that offers the nearest name; empty when none is near. */
  public static String didYouMean(String wrong, Collection<String> names) {
    return offer(near(wrong, names).stream().findFirst());
  }

  /** The same sentence for a name that has been chosen. */
  public static String offer(Optional<String> name) {
    return name.map(meant -> OFFER + "\"" + meant + "\"?").orElse("");
  }

  /** Whether a message has that sentence. */
  public static boolean offersName(String message) {
    return message.contains(OFFER);
  }

  /** The names that it could be a slip for, the nearest first. */
  public static List<String> near(String wrong, Collection<String> names) {
    int most = Math.min(Math.max(2, wrong.length() / 3), wrong.length() - 1);
    return byDistance(wrong, names.stream().filter(name -> distance(wrong, name) <= most).toList());
  }

  /** All the names, the nearest first. */
  public static List<String> byDistance(String wrong, Collection<String> names) {
    return names.stream()
        .distinct()
        .sorted(Comparator.comparingInt(name -> distance(wrong, name)))
        .toList();
  }

  private static int distance(String left, String right) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(left.toLowerCase(Locale.ROOT), right.toLowerCase(Locale.ROOT));
  }
}
