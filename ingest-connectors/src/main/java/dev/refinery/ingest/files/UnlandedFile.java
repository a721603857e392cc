package dev.refinery.ingest.files;

import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.FileInput;
import dev.refinery.model.Source;
import dev.refinery.schemas.SchemaInference;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.flink.table.types.logical.RowType;

/** A file that has not landed as it is now. */
public final class UnlandedFile {
  private static final long TRIED_BYTES_MAX = 32L << 20;

  /** A file that changed more lately may be half written. */
  private static final Duration QUIET_MIN = Duration.ofSeconds(5);

  private final FoundFile file;
  private final Instant since;
  private final boolean redelivered;

  UnlandedFile(FoundFile file, Instant since, boolean redelivered) {
    this.file = file;
    this.since = since;
    this.redelivered = redelivered;
  }

  public String name() {
    return file.name();
  }

  /** When it last changed. */
  public Instant since() {
    return since;
  }

  /** Why a run would refuse it, as far as a bounded read can tell. */
  public Optional<String> refusal(Source source, FileInput input, RowType recorded) {
    if (file.changedWithin(QUIET_MIN)) {
      return Optional.empty();
    }
    return check(source, input, recorded).filter(any -> !file.hasChanged()).map(Refusal::reason);
  }

  private Optional<Refusal> check(Source source, FileInput input, RowType recorded) {
    if (redelivered && input.redelivery() == FileInput.Redelivery.REFUSE) {
      return Optional.of(Refusal.ofRedelivery());
    }
    try {
      if (file.size() <= TRIED_BYTES_MAX) {
        CheckedFile.check(
            file, file.sha256(), input, new SchemaInference(source, recorded), rows -> {});
      }
      return Optional.empty();
    } catch (Refusal e) {
      return Optional.of(e);
    } catch (IOException e) {
      return Optional.of(Refusal.of(e, input));
    }
  }
}
