package dev.refinery.ingest.files;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.FileInput;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.schemas.Encoding;
import dev.refinery.schemas.Landing;
import dev.refinery.schemas.SchemaInference;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Lands files in their sources' topics: in name order, each whole or not at all, and each name and
 * content once. The topics must exist (see {@link Topics}). Not for several threads at once.
 */
public final class FileLander implements AutoCloseable {
  /** Files share a transaction until they reach this size. */
  private static final long TRANSACTION_BYTES = 8 << 20;

  /** Kafka forgets a transactional id that stays idle for days. */
  private static final Duration LEDGER_AGE_MAX = Duration.ofHours(1);

  /**
   * What one call landed.
   *
   * @param refusal why a file, and with it every later one, did not land
   * @param remarks what the user should know about how the files were read
   */
  public record Result(int files, long records, Optional<String> refusal, List<String> remarks) {
    Result(int files, long records, Optional<String> refusal) {
      this(files, records, refusal, List.of());
    }
  }

  /** A checked file, whether its name has landed before, and whether it voids that content. */
  private record Ready(CheckedFile checked, String content, boolean again, boolean replaces) {}

  private final Project project;
  private final KafkaCluster cluster;
  private final FileGlob glob;
  private final SeenFiles seen = new SeenFiles();
  private Duration quiet = Duration.ZERO;
  private @Nullable Ledger ledger;
  private Instant ledgerOpened = Instant.EPOCH;

  public FileLander(Project project, Map<String, String> kafka) {
    this.project = project;
    this.cluster = new KafkaCluster(kafka);
    this.glob = new FileGlob(project);
  }

  /** From now on a file modified within {@code quiet} waits for a later call, as do later names. */
  public void waitForQuietFiles(Duration quiet) {
    this.quiet = quiet;
  }

  /** Settles a transaction that a killed run left open, which would hold up the topics' readers. */
  public void recover() {
    try {
      ledger();
    } catch (KafkaException e) {
      throw cluster.failure("read the list of landed files", e);
    }
  }

  /**
   * Lands the source's new files. When there are none, a repeated call only lists folders.
   *
   * @param recordedColumns the columns that records must fit under {@code bad_records: refuse}
   * @param archived whether the raw layer has records of a name, which outlasts a lost ledger
   */
  public Result land(
      Source source,
      Supplier<RowType> recordedColumns,
      Predicate<String> archived,
      FileKeeper keeper,
      ProgressListener listener) {
    FileInput input = source.files();
    List<FoundFile> files;
    try {
      files = input == null ? List.of() : glob.find(source, input.path());
    } catch (IOException e) {
      return new Result(0, 0, Optional.of(FileGlob.cannotList(source, e)));
    }
    if (input == null || files.isEmpty()) {
      return new Result(0, 0, Optional.empty());
    }
    try {
      Ledger entries = ledger();
      List<FoundFile> newFiles =
          files.stream().filter(file -> entries.find(source, file.name()).isEmpty()).toList();
      LandingProgress progress = new LandingProgress(listener, source.name(), newFiles);
      return new Round(source, input, recordedColumns, archived, keeper, progress).land(files);
    } catch (KafkaException e) {
      close();
      throw cluster.failure("land files in topic " + source.topic(), e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    Ledger open = ledger;
    ledger = null;
    if (open != null) {
      open.close();
    }
  }

  private Ledger ledger() {
    if (Instant.now().isAfter(ledgerOpened.plus(LEDGER_AGE_MAX))) {
      close();
    }
    if (ledger == null) {
      ledger = new Ledger(project, cluster);
      ledgerOpened = Instant.now();
    }
    return ledger;
  }

  /** One call of {@code land}. */
  private final class Round {
    private final Source source;
    private final FileInput input;
    private final Supplier<RowType> columns;
    private final Predicate<String> archived;
    private final FileKeeper keeper;
    private final LandingProgress progress;
    private final Ledger entries = ledger();
    private final List<String> remarks = new ArrayList<>();
    private final String settings;
    private final Overtaking overtaking;
    private final Map<String, Ledger.Entry> restated = new HashMap<>();
    private boolean settingsChanged;
    private @Nullable SchemaInference inference;
    private int files;
    private long records;
    private Optional<String> refusal = Optional.empty();

    Round(
        Source source,
        FileInput input,
        Supplier<RowType> columns,
        Predicate<String> archived,
        FileKeeper keeper,
        LandingProgress progress) {
      this.source = source;
      this.input = input;
      this.settings = Ledger.Entry.settingsOf(input);
      this.columns = Suppliers.memoize(columns::get);
      this.archived = archived;
      this.keeper = keeper;
      this.progress = progress;
      overtaking = new Overtaking(source);
    }

    Result land(List<FoundFile> found) {
      List<Ready> batch = new ArrayList<>();
      long batchBytes = 0;
      for (FoundFile file : found) {
        if (file.changedWithin(quiet)) {
          break;
        }
        try {
          Optional<Ready> ready = check(file);
          ready.ifPresentOrElse(batch::add, () -> overtaking.isUnchanged(file.name()));
          ready.filter(Ready::again).ifPresent(unused -> overtaking.landsAgain(file.name()));
          batchBytes += ready.isPresent() ? file.size() : 0;
        } catch (Refusal e) {
          stopAt(file, e.reason());
          break;
        }
        if (batchBytes >= TRANSACTION_BYTES) {
          if (!commit(batch)) {
            return result();
          }
          batch.clear();
          batchBytes = 0;
        }
      }
      commit(batch);
      return result();
    }

    private Result result() {
      if (!restated.isEmpty()) {
        entries.begin();
        restated.forEach((name, entry) -> entries.addEntry(source, name, entry));
        entries.commit();
      }
      if (settingsChanged) {
        remarks.add(
            ("in %s, the new settings under \"files\" do not apply to files that have landed. To"
                    + " read one again, set \"redelivery: replace\" and change its content.")
                .formatted(source.name()));
      }
      if (inference != null && files > 0) {
        overtaking.remark().ifPresent(remarks::add);
        inference.advice().forEach(advice -> remarks.add("in " + source.name() + ", " + advice));
      }
      return new Result(files, records, refusal, remarks);
    }

    /** Empty if this content has landed. */
    private Optional<Ready> check(FoundFile file) {
      seen.requireNotRefused(source, file, columns);
      Refusal refused;
      try {
        return checkContent(file);
      } catch (Refusal e) {
        refused = e;
      } catch (IOException e) {
        refused = Refusal.of(e, input);
      }
      seen.refused(source, file, columns, refused);
      throw refused;
    }

    private Optional<Ready> checkContent(FoundFile file) throws IOException {
      String sha256 = seen.sha256(file);
      Optional<Ledger.Entry> last = entries.find(source, file.name());
      Optional<Ledger.Entry> same = last.filter(entry -> entry.sha256().equals(sha256));
      String noted = same.map(Ledger.Entry::content).orElse("");
      String content = noted.isEmpty() ? file.contentSha256(sha256) : noted;
      if (same.isPresent() || last.filter(entry -> entry.content().equals(content)).isPresent()) {
        Ledger.Entry landed = last.orElseThrow();
        Ledger.Entry current = new Ledger.Entry(sha256, landed.records(), content, settings);
        if (!current.equals(landed) && !file.hasChanged()) {
          restated.put(file.name(), current);
          settingsChanged |= !landed.settings().isEmpty() && !landed.settings().equals(settings);
        }
        return Optional.empty();
      }
      if (input.redelivery() == FileInput.Redelivery.REFUSE
          && last.filter(entry -> entry.records() > 0).isPresent()) {
        throw Refusal.ofRedelivery();
      }
      inference = inference == null ? new SchemaInference(source, columns.get()) : inference;
      boolean replaces =
          input.redelivery() == FileInput.Redelivery.REPLACE
              && (last.isPresent() || archived.test(file.name()));
      CheckedFile checked = CheckedFile.check(file, sha256, input, inference, progress::checking);
      progress.checked(file);
      return Optional.of(new Ready(checked, content, last.isPresent(), replaces));
    }

    /** Commits the files up to the first that fails; false if one does. */
    private boolean commit(List<Ready> batch) {
      if (batch.isEmpty()) {
        return true;
      }
      entries.begin();
      long sent = 0;
      for (int index = 0; index < batch.size(); index++) {
        try {
          sent += send(batch.get(index));
        } catch (IOException | Refusal e) {
          entries.abort();
          stopAt(
              batch.get(index).checked().file(),
              "it could not be read a second time: " + e.getMessage());
          commit(batch.subList(0, index));
          return false;
        }
      }
      entries.commit();
      for (Ready ready : batch) {
        CheckedFile checked = ready.checked();
        if (ready.replaces()) {
          remarks.add(checked.file().name() + " replaces its earlier content.");
        } else if (ready.again() && source.keyed()) {
          remarks.add(checked.remarkOnAppending());
        }
        remarks.addAll(checked.remarks());
      }
      files += batch.size();
      records += sent;

      return true;
    }

    private long send(Ready ready) throws IOException {
      CheckedFile checked = ready.checked();
      boolean replaces = ready.replaces();
      FoundFile file = checked.file();
      long count =
          checked.read(
              (record, landing) -> {
                long row = requireNonNull(landing.row());
                entries.addRecord(
                    source, record, replaces && row == 1 ? landing.replacing() : landing);
                progress.sending(checked, row);
              });
      if (replaces && count == 0) {
        entries.addRecord(
            source,
            FileRecord.NONE,
            new Landing(file.name(), null, Encoding.JSON, null).replacing());
      }
      requireUnchanged(file);
      try {
        keeper.keep(file.name(), checked.sha256(), file.path());
      } catch (RuntimeException e) {
        requireUnchanged(file);
        throw e;
      }
      requireUnchanged(file);
      entries.addEntry(
          source,
          file.name(),
          new Ledger.Entry(checked.sha256(), count, ready.content(), settings));
      progress.sent(checked);
      return count;
    }

    private void requireUnchanged(FoundFile file) throws IOException {
      if (file.hasChanged()) {
        throw new IOException("it has changed");
      }
    }

    /** Whatever went wrong with a file that was changing, the change is the cause. */
    private void stopAt(FoundFile file, String reason) {
      if (!file.hasChanged()) {
        refusal = Optional.of(file.name() + " was refused: " + reason);
      } else if (quiet.isZero()) {
        refusal =
            Optional.of(
                file.name() + " changed while it was being landed. Run again when it is complete.");
      } else {
        refusal = Optional.empty();
      }
    }
  }
}
