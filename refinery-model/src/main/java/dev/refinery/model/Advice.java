package dev.refinery.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A hint or a guess for the user. Unlike a {@link Problem}, it stops nothing.
 *
 * @param place the spot in the project's files that it is about, if there is one
 */
public record Advice(AdviceCode code, String message, @Nullable Place place)
    implements Serializable {
  public Advice at(Place spot) {
    return new Advice(code, message, spot);
  }

  /** For a check that does not know the name of its subject, such as a file's. */
  public Advice after(String subject) {
    return new Advice(code, subject + " " + message, place);
  }

  /** The line that a user reads. The code comes first, as many messages end in text to copy. */
  @Override
  public String toString() {
    return "%s: [%s] %s%s"
        .formatted(code.level().word(), code.word(), place == null ? "" : place + ": ", message);
  }
}
