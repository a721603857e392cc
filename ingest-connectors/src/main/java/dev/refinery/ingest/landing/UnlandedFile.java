package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.FileInput;
import dev.refinery.model.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file that has not landed as it is now. */
public final class UnlandedFile {
  private static final long TRIED_BYTES_MAX = 32L << 20;

  /** A file that changed more lately may be half written. */
  private static final Duration QUIET_MIN = Duration.ofSeconds(5);

  private final Path home;
  private final FoundFile file;
  private final Instant since;
  private final @Nullable LedgerEntry last;

  UnlandedFile(Path home, FoundFile file, Instant since, @Nullable LedgerEntry last) {
    this.home = home;
    this.file = file;
    this.since = since;
    this.last = last;
  }

  public String name() {
    return file.name();
  }

  /** When it last changed. */
  public Instant since() {
    return since;
  }

  /** Why a run would refuse it. A large file is not read. */
  public Optional<String> refusal(Source source, FileInput input, Archive archive) {
    if (file.changedWithin(QUIET_MIN)) {
      return Optional.empty();
    }
    return check(source, input, archive).filter(any -> !file.hasChanged()).map(Refusal::reason);
  }

  private Optional<Refusal> check(Source source, FileInput input, Archive archive) {
    Map<String, LedgerEntry> entries = last == null ? Map.of() : Map.of(file.name(), last);
    try {
      ChangedFile.requireAllowed(input, last);
      if (file.size() <= TRIED_BYTES_MAX) {
        new LandingDecider(home, source, input, List.of(file), entries, archive, new SeenFiles())
            .of(file, rows -> {});
      }
      return Optional.empty();
    } catch (Refusal e) {
      return Optional.of(e);
    }
  }
}
