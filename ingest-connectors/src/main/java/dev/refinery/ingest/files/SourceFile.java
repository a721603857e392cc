package dev.refinery.ingest.files;

import static java.util.Objects.requireNonNull;

import dev.refinery.ingest.formats.DiskFile;
import dev.refinery.ingest.formats.FileRecords;
import dev.refinery.ingest.formats.Refusal;
import dev.refinery.model.Advice;
import dev.refinery.model.FileInput;
import dev.refinery.model.FileInput.Format;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.schemas.fields.SourceSpellings;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A file whose records are read as they would land, but without Kafka.
 *
 * @param name relative to the project
 */
public record SourceFile(String name, Path path) {
  /** Takes a file's records in order. */
  public interface Visitor {
    /** Returns whether to go on. */
    boolean visit(byte @Nullable [] key, byte @Nullable [] value, LandingHeaders landing);
  }

  /** The source's files, in the order in which they land. */
  public static List<SourceFile> of(Project project, Source source) {
    return find(new FileGlob(project), source);
  }

  /** The files that the source would have in a project in this folder. */
  public static List<SourceFile> of(Path folder, Source source) {
    return find(new FileGlob(folder), source);
  }

  private static List<SourceFile> find(FileGlob glob, Source source) {
    FileInput input = source.files();
    if (input == null) {
      return List.of();
    }
    try {
      return glob.find(source, input.path()).stream()
          .map(file -> new SourceFile(file.name(), file.path()))
          .toList();
    } catch (IOException e) {
      throw RefineryException.failed(FileGlob.cannotList(source, e), e);
    }
  }

  /**
   * The recorded columns, grown to hold the first records of the source's files. A file that would
   * be refused adds what can be read of it.
   */
  public static RowType columns(Project project, Source source, RowType recorded, long recordsMax) {
    List<SourceFile> files = of(project, source);
    return new SchemaInference(source, recorded)
        .settle(
            inference -> {
              AtomicLong left = new AtomicLong(recordsMax);
              for (int i = 0; i < files.size() && left.get() > 0; i++) {
                try {
                  files
                      .get(i)
                      .read(
                          requireNonNull(source.files()),
                          inference.spellings(),
                          (key, value, landing) -> {
                            inference.observe(key, value, landing);
                            return left.decrementAndGet() > 0;
                          });
                } catch (RefineryException refused) {
                  // It is for a run to report that.
                }
              }
            })
        .columns();
  }

  /** The format that its extension stands for. */
  public Optional<Format> format() {
    return new DiskFile(path).format();
  }

  /** Reads the records without settling their spellings, for which all the file would be read. */
  public List<Advice> read(FileInput input, Visitor visitor) {
    return read(input, null, visitor);
  }

  /**
   * Reads the records, and returns the advice on the reading, which goes on from its name.
   *
   * @throws RefineryException if the file would be refused; the message goes on from its name
   */
  public List<Advice> read(FileInput input, @Nullable SourceSpellings spellings, Visitor visitor) {
    AtomicLong rows = new AtomicLong();
    AtomicBoolean stopped = new AtomicBoolean();
    try {
      FileRecords records =
          spellings == null
              ? FileRecords.open(path, input)
              : FileRecords.open(path, input, spellings);
      records.forEach(
          record -> {
            long row = rows.incrementAndGet();
            record.requireSize(row);
            if (!visitor.visit(record.key(), record.value(), record.landing(name, row))) {
              stopped.set(true);
              throw new Refusal("no more of it is wanted.");
            }
          });
      return records.advice();
    } catch (Refusal e) {
      if (stopped.get()) {
        return List.of();
      }
      throw refused(e);
    } catch (IOException e) {
      throw refused(Refusal.of(e, input));
    }
  }

  private static RefineryException refused(Refusal refusal) {
    return RefineryException.failed(refusal.reason(), refusal);
  }
}
