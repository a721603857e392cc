package dev.refinery.schemas.infer;

import dev.refinery.schemas.record.Decoded;
import dev.refinery.schemas.record.LandingHeaders;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How many records were rejected, and the first of them. */
public final class RejectTally {
  private long count;
  private @Nullable String first;

  public void add(Decoded.Rejected rejected, LandingHeaders landing) {
    if (count++ == 0) {
      String place = landing.file() == null ? "" : landing.file() + ", row " + landing.row() + ": ";
      first = place + rejected.message();
    }
  }

  public long count() {
    return count;
  }

  /** Its file and row, if it has those, and its cause. */
  public Optional<String> first() {
    return Optional.ofNullable(first);
  }
}
