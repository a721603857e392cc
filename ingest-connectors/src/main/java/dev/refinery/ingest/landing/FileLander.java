package dev.refinery.ingest.landing;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.ingest.files.FileGlob;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.formats.FileRecord;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.FileInput;
import dev.refinery.model.ProgressListener;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.HeaderNames;
import dev.refinery.schemas.record.Encoding;
import dev.refinery.schemas.record.LandingHeaders;
import dev.refinery.schemas.record.VoidedOffsets;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/**
 * Lands files in their sources' topics: in name order, each with all of its {@link PlannedLanding}
 * or none of it. The topics must exist (see {@link Topics}). Not for several threads at once.
 */
public final class FileLander implements AutoCloseable {
  /** Files share a transaction until they reach this size. */
  private static final long TRANSACTION_BYTES = 8 << 20;

  /** Kafka forgets a transactional id that stays idle for days. */
  private static final Duration LEDGER_AGE_MAX = Duration.ofHours(1);

  private final Project project;
  private final KafkaCluster cluster;
  private final FileGlob glob;
  private final SeenFiles seen = new SeenFiles();
  private final Map<Source, KeptList> lists = new HashMap<>();
  private LandingDecider.Limits limits = LandingDecider.Limits.NONE;
  private @Nullable Ledger ledger;
  private Instant ledgerOpened = Instant.EPOCH;

  public FileLander(Project project, Map<String, String> kafka) {
    this.project = project;
    this.cluster = new KafkaCluster(kafka);
    this.glob = new FileGlob(project);
  }

  /** From now on a file modified within {@code quiet} waits for a later call, as do later names. */
  public void waitForQuietFiles(Duration quiet) {
    limits = new LandingDecider.Limits(quiet, Long.MAX_VALUE);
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
  public LandingReport land(Source source, Archive archive, ProgressListener listener) {
    FileInput input = source.files();
    List<FoundFile> files;
    try {
      files = input == null ? List.of() : glob.find(source, input.path());
    } catch (IOException e) {
      return LandingReport.cannotList(source, e);
    }
    try {
      if (input == null || (files.isEmpty() && ledger().of(source).isEmpty())) {
        return LandingReport.NOTHING;
      }
      return new Round(source, files, archive, listener).land();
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
    private final LandingDecider decider;
    private final LandingProgress progress;
    private final LandingReport.Builder report;

    Round(Source source, List<FoundFile> found, Archive archive, ProgressListener listener) {
      this.source = source;
      this.found = found;
      this.archive = archive;
      list = lists.computeIfAbsent(source, unused -> mendLedger());
      Map<String, LedgerEntry> known = entries.of(source);
      decider = new LandingDecider(project.folder(), source, found, known, archive, seen, limits);
      report = new LandingReport.Builder(decider);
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

    LandingReport land() {
      long commits = entries.commits();
      if (landAll()) {
        decider.noteGoneFiles();
      }
      restate(decider.takeRestated());
      if (entries.commits() > commits) {
        list.keep(entries.of(source));
      }
      return report.build("was refused");
    }

    /** Returns whether every file has had its turn. */
    private boolean landAll() {
      List<PlannedLanding> batch = new ArrayList<>();
      long batchBytes = 0;
      for (FoundFile file : found) {
        Decision decision = decider.decide(file, progress::checking);
        if (decision instanceof PlannedLanding planned) {
          progress.checked(file);
          batch.add(planned);
          batchBytes += file.size();
        } else if (decision.holdsBackLaterFiles()) {
          report.stopAt(decision);
          commit(batch);
          return false;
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
      restate(decider.takeRestated());
      entries.begin();
      for (int index = 0; index < batch.size(); index++) {
        try {
          send(batch.get(index));
        } catch (IOException | Refusal e) {
          entries.abort();
          report.stopAt(
              Decision.failed(
                  batch.get(index).file(),
                  "it could not be read a second time: " + e.getMessage()));
          commit(batch.subList(0, index));
          return false;
        }
      }
      entries.commit();
      for (PlannedLanding planned : batch) {
        report.add(planned);
        planned.outgrown().ifPresent(sha256 -> archive.dropCopy(sha256, planned.file().path()));
      }
      return true;
    }

    /** What voids records goes first, so that a running job stops before the new ones. */
    private void send(PlannedLanding planned) throws IOException {
      FoundFile file = planned.file();
      LandingHeaders rowless =
          new LandingHeaders(file.name(), null, Encoding.JSON, null).replacing();
      if (planned.replaces() && planned.rows().count() == 0) {
        entries.addRecord(source, FileRecord.NONE, rowless, List.of());
      }
      for (byte[] offsets : VoidedOffsets.headers(planned.voids())) {
        Header listing = new RecordHeader(HeaderNames.VOIDS, offsets);
        entries.addRecord(source, FileRecord.NONE, rowless, List.of(listing));
      }
      String lineage = planned.entry().lineage();
      List<Header> ofFirst = Lineage.headers(file.name(), lineage, !planned.isWhole());
      List<Header> ofOthers = Lineage.headers(file.name(), lineage, false);
      AtomicLong sent = new AtomicLong();
      planned.read(
          (record, landing) -> {
            boolean first = requireNonNull(landing.row()) == 1;
            entries.addRecord(
                source,
                record,
                first && planned.replaces() ? landing.replacing() : landing,
                first ? ofFirst : ofOthers);
            progress.sending(planned, sent.incrementAndGet());
          });
      requireUnchanged(file);
      try {
        archive.keepCopy(planned.entry().sha256(), file.path());
      } catch (RuntimeException e) {
        requireUnchanged(file);
        throw e;
      }
      requireUnchanged(file);
      archive.keepProofs(planned.checked().records().proofs());
      entries.addEntry(source, file.name(), planned.entry());
      progress.sent(planned);
    }

    private void requireUnchanged(FoundFile file) throws IOException {
      if (file.hasChanged()) {
        throw new IOException("it has changed");
      }
    }
  }
}
