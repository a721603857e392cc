package dev.refinery.ingest.files;

import dev.refinery.model.Source;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Notices a changed file that lands after files with later names, whose corrections it may undo. It
 * is told of a source's files in name order.
 */
final class Overtaking {
  private final Source source;
  private @Nullable String changed;
  private @Nullable String overtaken;

  Overtaking(Source source) {
    this.source = source;
  }

  void landsAgain(String name) {
    if (changed == null) {
      changed = name;
    }
  }

  void isUnchanged(String name) {
    if (changed != null) {
      overtaken = name;
    }
  }

  Optional<String> remark() {
    if (overtaken == null || !source.keyed() || source.orderBy() != null) {
      return Optional.empty();
    }
    return Optional.of(
        "%s has changed, so its rows win over those with the same key in later files, up to %s. If those hold corrections, give %s an \"order_by\", or change them too, such as by an empty line, so that they land again."
            .formatted(changed, overtaken, source.name()));
  }
}
