package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FoundFile;

/** What becomes of one file, as the {@link LandingDecider} finds. */
sealed interface Decision
    permits PlannedLanding, Decision.AlreadyLanded, Decision.Waits, Decision.Refused {
  FoundFile file();

  /** This content has landed, perhaps under another name. */
  record AlreadyLanded(FoundFile file) implements Decision {}

  /** It may still be being written, or is behind a file that has not landed. */
  record Waits(FoundFile file) implements Decision {}

  /** {@code cause} names the way out too. */
  record Refused(FoundFile file, String cause) implements Decision {}

  /** Whatever went wrong with a file that was changing, the change is the cause. */
  static Decision failed(FoundFile file, String cause) {
    return file.hasChanged() ? new Waits(file) : new Refused(file, cause);
  }

  /** Files land in order, so none passes one that waits or is refused. */
  default boolean holdsBackLaterFiles() {
    return this instanceof Waits || this instanceof Refused;
  }
}
