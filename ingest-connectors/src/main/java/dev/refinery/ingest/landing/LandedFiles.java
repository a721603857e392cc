package dev.refinery.ingest.landing;

import com.google.common.collect.Maps;
import dev.refinery.ingest.files.FileGlob;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the list of landed files, which tells the files that are yet to land. It only reads.
 */
public final class LandedFiles {
  /** Once this much has been hashed, a file that is older than its entry is taken on trust. */
  private static final long HASHED_BYTES_MAX = 256L << 20;

  private static final LandingDecider.Limits LIMITS =
      new LandingDecider.Limits(Duration.ofSeconds(5), 32L << 20);

  private final Project project;
  private final Map<String, ConsumerRecord<String, String>> entries = new HashMap<>();
  private long hashedBytes;

  public LandedFiles(Project project) {
    this.project = project;
  }

  /** Takes the next record of the ledger's topic. */
  public void add(ConsumerRecord<String, String> entry) {
    if (entry.value() == null) {
      entries.remove(entry.key());
    } else {
      entries.put(entry.key(), entry);
    }
  }

  /**
   * The source's new and changed files, refused ones too, in the order in which they would land.
   */
  public List<UnlandedFile> missing(Source source, FileInput input, Archive archive)
      throws IOException {
    List<FoundFile> files = new FileGlob(project).find(source, input.path());
    SeenFiles seen = new SeenFiles();
    Map<String, LedgerEntry> ledger =
        Maps.transformValues(Ledger.ofSource(entries, source), Ledger::parse);
    files.forEach(file -> spareHashing(file, entries.get(Ledger.key(source, file.name())), seen));
    Map<String, LedgerEntry> known = new KeptList(archive).estimate(ledger, files, seen);
    LandingDecider decider =
        new LandingDecider(project.folder(), source, files, known, archive, seen, LIMITS);
    List<UnlandedFile> missing = new ArrayList<>();
    for (FoundFile file : files) {
      if (isMissing(file, decider)) {
        Optional<String> refusal =
            missing.isEmpty()
                    && decider.decide(file, rows -> {}) instanceof Decision.Refused refused
                ? Optional.of(refused.cause())
                : Optional.empty();
        missing.add(new UnlandedFile(file.name(), changed(file), refusal));
      }
    }
    return missing;
  }

  private static boolean isMissing(FoundFile file, LandingDecider decider) {
    try {
      return !decider.hasLanded(file);
    } catch (IOException e) {
      // One that cannot be read cannot land either, but one that has just gone is no matter.
      return !file.hasChanged();
    }
  }

  private void spareHashing(
      FoundFile file, @Nullable ConsumerRecord<String, String> entry, SeenFiles seen) {
    if (entry == null) {
      return;
    }
    if (hashedBytes + file.size() > HASHED_BYTES_MAX
        && changed(file).isBefore(Instant.ofEpochMilli(entry.timestamp()))) {
      seen.assume(file, Ledger.parse(entry).sha256());
    } else {
      hashedBytes += file.size();
    }
  }

  /** Not the time of modification, which a copy or a move can carry over. */
  private static Instant changed(FoundFile file) {
    try {
      return ((FileTime) Files.getAttribute(file.path(), "unix:ctime")).toInstant();
    } catch (IOException gone) {
      return file.modified().toInstant();
    }
  }
}
