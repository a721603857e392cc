package dev.refinery.batch.verify;

import dev.refinery.consumers.Destinations;
import dev.refinery.lake.Commit;
import dev.refinery.lake.Lake;
import dev.refinery.model.Printable;
import java.util.ArrayList;
import java.util.List;

/** The outcome of one check, in a line that starts with what was checked. */
public record Verdict(boolean agrees, String text) {
  private static final String NOT_COMPARED = " It is not compared.";

  /** For what is paused, and so does not claim to be of the last commit. */
  static Verdict leftOut(String sentence) {
    return new Verdict(true, sentence + NOT_COMPARED);
  }

  public boolean isLeftOut() {
    return text.endsWith(NOT_COMPARED);
  }

  /**
   * One for each difference, or else one with {@code agreement}. Rows that a destination lists as
   * undelivered are accounted for, and named.
   */
  static List<Verdict> of(Destinations delivery, Lake lake, Commit commit, String agreement) {
    List<String> undelivered = new ArrayList<>();
    List<String> differences = delivery.differences(lake, commit, undelivered);
    List<Verdict> verdicts = new ArrayList<>();
    differences.forEach(difference -> verdicts.add(new Verdict(false, difference)));
    if (differences.isEmpty()) {
      verdicts.add(
          new Verdict(true, agreement + (undelivered.isEmpty() ? "" : ", but for listed rows")));
    }
    undelivered.forEach(line -> verdicts.add(new Verdict(true, Printable.of(line))));
    return verdicts;
  }
}
