package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FileGlob;
import dev.refinery.ingest.files.FoundFile;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.FileInput;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.HeaderNames;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.Landing;
import dev.refinery.schemas.record.VoidedOffsets;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Lands files in their sources' topics: in name order, each with all of its {@link PlannedLanding} or
 * none of it. The topics must exist (see {@link Topics}). Not for several threads at once.
 */
public final class FileLander implements AutoCloseable {
  /** Files share a transaction until they reach this size. */
  private static final long TRANSACTION_BYTES = 8 << 20;

  /** Kafka forgets a transactional id that stays idle for days. */
  private static final Duration LEDGER_AGE_MAX = Duration.ofHours(1);

  /** A listing that is made during a rename may have neither name. */
  private static final Duration RENAME_TIME_MAX = Duration.ofMinutes(1);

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

  private final Project project;
  private final KafkaCluster cluster;
  private final FileGlob glob;
  private final SeenFiles seen = new SeenFiles();
  private final Map<Source, KeptList> lists = new HashMap<>();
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

  /** Lands the source's new files. When there are none, a repeated call only lists folders. */
  public Result land(Source source, Archive archive, ProgressListener listener) {
    FileInput input = source.files();
    List<FoundFile> files;
    try {
      files = input == null ? List.of() : glob.find(source, input.path());
    } catch (IOException e) {
      return new Result(0, 0, Optional.of(FileGlob.cannotList(source, e)));
    }
    try {
      if (input == null || (files.isEmpty() && ledger().of(source).isEmpty())) {
        return new Result(0, 0, Optional.empty());
      }
      return new Round(source, input, files, archive, listener).land();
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
    lists.clear();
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
    private final List<FoundFile> found;
    private final Archive archive;
    private final Ledger entries = ledger();
    private final KeptList list;
    private final LandingDecider deliveries;
    private final LandingProgress progress;
    private final List<String> remarks = new ArrayList<>();
    private int files;
    private long records;
    private Optional<String> refusal = Optional.empty();

    Round(
        Source source,
        FileInput input,
        List<FoundFile> found,
        Archive archive,
        ProgressListener listener) {
      this.source = source;
      this.found = found;
      this.archive = archive;
      list = lists.computeIfAbsent(source, unused -> mendLedger());
      Map<String, LedgerEntry> known = entries.of(source);
      deliveries = new LandingDecider(project.folder(), source, input, found, known, archive, seen);
      List<FoundFile> newFiles =
          found.stream().filter(file -> !known.containsKey(file.name())).toList();
      progress = new LandingProgress(listener, source.name(), newFiles);
    }

    /** Brings the ledger and the lake's list into step, either of which may lack entries. */
    private KeptList mendLedger() {
      KeptList kept = new KeptList(archive);
      Map<String, LedgerEntry> known = entries.of(source);
      Map<String, LedgerEntry> complete = kept.complete(known);
      restate(Maps.filterEntries(complete, it -> !it.getValue().equals(known.get(it.getKey()))));
      kept.keep(complete);
      return kept;
    }

    private void restate(Map<String, LedgerEntry> changed) {
      if (!changed.isEmpty()) {
        entries.begin();
        changed.forEach((name, entry) -> entries.addEntry(source, name, entry));
        entries.commit();
      }
    }

    Result land() {
      long commits = entries.commits();
      if (landAll()) {
        deliveries.noteGoneFiles(quiet.isZero() ? Duration.ZERO : RENAME_TIME_MAX);
      }
      restate(deliveries.takeRestated());
      if (entries.commits() > commits) {
        list.keep(entries.of(source));
      }
      remarks.addAll(deliveries.remarks(files > 0));
      return new Result(files, records, refusal, remarks);
    }

    /** Returns whether every file has had its turn. */
    private boolean landAll() {
      List<PlannedLanding> batch = new ArrayList<>();
      long batchBytes = 0;
      for (FoundFile file : found) {
        if (file.changedWithin(quiet)) {
          commit(batch);
          return false;
        }
        Optional<PlannedLanding> delivery;
        try {
          delivery = deliveries.of(file, progress::checking);
        } catch (Refusal e) {
          stopAt(file, e.reason());
          commit(batch);
          return false;
        }
        if (delivery.isPresent()) {
          progress.checked(file);
          batch.add(delivery.get());
          batchBytes += file.size();
        }
        if (batchBytes >= TRANSACTION_BYTES) {
          if (!commit(batch)) {
            return false;
          }
          batch.clear();
          batchBytes = 0;
        }
      }
      return commit(batch);
    }

    /** Commits the files up to the first that fails; false if one does. */
    private boolean commit(List<PlannedLanding> batch) {
      if (batch.isEmpty()) {
        return true;
      }
      restate(deliveries.takeRestated());
      entries.begin();
      for (int index = 0; index < batch.size(); index++) {
        try {
          send(batch.get(index));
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
      for (PlannedLanding delivery : batch) {
        remarks.addAll(delivery.remarks());
        delivery
            .outgrown()
            .ifPresent(sha256 -> archive.dropCopy(sha256, delivery.checked().file().path()));
        files += delivery.landsAny() ? 1 : 0;
        records += delivery.rows().count();
      }
      return true;
    }

    /** What voids records goes first, so that a running job stops before the new ones. */
    private void send(PlannedLanding delivery) throws IOException {
      FoundFile file = delivery.checked().file();
      Landing rowless = new Landing(file.name(), null, Encoding.JSON, null).replacing();
      if (delivery.replaces() && delivery.rows().count() == 0) {
        entries.addRecord(source, FileRecord.NONE, rowless, List.of());
      }
      for (byte[] offsets : VoidedOffsets.headers(delivery.voids())) {
        Header listing = new RecordHeader(HeaderNames.VOIDS, offsets);
        entries.addRecord(source, FileRecord.NONE, rowless, List.of(listing));
      }
      String lineage = delivery.entry().lineage();
      List<Header> ofFirst = Lineage.headers(file.name(), lineage, !delivery.isWhole());
      List<Header> ofOthers = Lineage.headers(file.name(), lineage, false);
      AtomicLong sent = new AtomicLong();
      delivery.read(
          (record, landing) -> {
            boolean first = requireNonNull(landing.row()) == 1;
            entries.addRecord(
                source,
                record,
                first && delivery.replaces() ? landing.replacing() : landing,
                first ? ofFirst : ofOthers);
            progress.sending(delivery, sent.incrementAndGet());
          });
      requireUnchanged(file);
      try {
        archive.keepCopy(delivery.entry().sha256(), file.path());
      } catch (RuntimeException e) {
        requireUnchanged(file);
        throw e;
      }
      requireUnchanged(file);
      archive.keepProofs(delivery.checked().records().proofs());
      entries.addEntry(source, file.name(), delivery.entry());
      progress.sent(delivery);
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
