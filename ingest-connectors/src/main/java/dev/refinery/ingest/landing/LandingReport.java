package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FileGlob;
import dev.refinery.model.Advice;
import dev.refinery.model.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one round over a source's files has landed, or would.
 *
 * @param refusal why a file, and with it every later one, does not land
 */
public record LandingReport(List<File> files, Optional<String> refusal, List<Advice> advice) {
  static final LandingReport NOTHING = new LandingReport(List.of(), Optional.empty(), List.of());

  /** How much of a file lands. */
  public enum Kind {
    WHOLE,
    /** The rows that are new or have changed. */
    PART,
    /** It voids records of its earlier content, whatever it adds. */
    REPLACEMENT
  }

  /** A file that changes its source's records, with the number that it adds. */
  public record File(String name, Kind kind, long records) {}

  static LandingReport cannotList(Source source, IOException error) {
    return new LandingReport(List.of(), Optional.of(FileGlob.cannotList(source, error)), List.of());
  }

  public long records() {
    return files.stream().mapToLong(File::records).sum();
  }

  public List<String> names() {
    return files.stream().map(File::name).toList();
  }

  /** The names of the files that void records. */
  public List<String> replacing() {
    return files.stream().filter(file -> file.kind() == Kind.REPLACEMENT).map(File::name).toList();
  }

  /** Sums up a round's decisions. */
  static final class Builder {
    private final LandingDecider decider;
    private final List<File> files = new ArrayList<>();
    private final List<Advice> advice = new ArrayList<>();
    private @Nullable Decision stop;

    Builder(LandingDecider decider) {
      this.decider = decider;
    }

    void add(PlannedLanding landing) {
      advice.addAll(landing.advice());
      landing
          .kind()
          .ifPresent(kind -> files.add(new File(landing.name(), kind, landing.rows().count())));
    }

    /** A later call is for an earlier file, whose landing failed after all. */
    void stopAt(Decision decision) {
      stop = decision;
    }

    /** {@code refused} is that word in the report's tense, such as "was refused". */
    LandingReport build(String refused) {
      Optional<String> refusal = Optional.empty();
      if (stop instanceof Decision.Refused it) {
        refusal = Optional.of("%s %s: %s".formatted(it.file().name(), refused, it.cause()));
      } else if (stop != null && !decider.limits().waitsForFiles()) {
        refusal =
            Optional.of(
                stop.file().name()
                    + " changed while it was being landed. Run again when it is complete.");
      }
      List<Advice> all = new ArrayList<>(advice);
      all.addAll(decider.advice(!files.isEmpty()));
      return new LandingReport(List.copyOf(files), refusal, List.copyOf(all));
    }
  }
}
