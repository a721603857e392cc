package dev.refinery.ingest.landing;

import dev.refinery.ingest.files.FileGlob;
import dev.refinery.ingest.files.FoundFile;
import dev.refinery.ingest.Journal;
import dev.refinery.ingest.KafkaCluster;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import dev.refinery.model.stored.KafkaNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the list of landed files, which tells the files that are yet to land. It only reads.
 */
public final class LandedFiles {
  /** Once this much has been hashed, a file that is older than its entry is taken on trust. */
  private static final long HASHED_BYTES_MAX = 256L << 20;

  private final Project project;
  private final Map<String, ConsumerRecord<String, String>> entries = new HashMap<>();
  private long hashedBytes;

  public LandedFiles(Project project) {
    this.project = project;
  }

  /** Takes the entries from a cluster that has their topic. */
  public void readFrom(KafkaCluster cluster) {
    Journal.read(KafkaNames.ledgerTopic(project.name()), cluster, this::add);
  }

  /** Takes the next record of that topic. */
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
  public List<UnlandedFile> missing(Source source, FileInput input) throws IOException {
    List<UnlandedFile> missing = new ArrayList<>();
    for (FoundFile file : new FileGlob(project).find(source, input.path())) {
      ConsumerRecord<String, String> entry = entries.get(Ledger.key(source, file.name()));
      try {
        Instant changed = changed(file);
        if (!hasLanded(file, changed, entry)) {
          missing.add(
              new UnlandedFile(
                  project.folder(), file, changed, entry == null ? null : Ledger.parse(entry)));
        }
      } catch (IOException e) {
        // One that cannot be read cannot land either, but one that has just gone is no matter.
        if (!file.hasChanged()) {
          missing.add(new UnlandedFile(project.folder(), file, file.modified().toInstant(), null));
        }
      }
    }
    return missing;
  }

  private boolean hasLanded(
      FoundFile file, Instant changed, @Nullable ConsumerRecord<String, String> entry)
      throws IOException {
    if (entry == null) {
      return false;
    } else if (hashedBytes + file.size() > HASHED_BYTES_MAX
        && changed.isBefore(Instant.ofEpochMilli(entry.timestamp()))) {
      return true;
    }
    hashedBytes += file.size();
    LedgerEntry landed = Ledger.parse(entry);
    String sha256 = file.sha256();
    return sha256.equals(landed.sha256()) || file.content(sha256).sha256().equals(landed.content());
  }

  /** Not the time of modification, which a copy or a move can carry over. */
  private static Instant changed(FoundFile file) throws IOException {
    return ((FileTime) Files.getAttribute(file.path(), "unix:ctime")).toInstant();
  }
}
