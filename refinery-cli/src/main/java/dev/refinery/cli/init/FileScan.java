package dev.refinery.cli.init;

import static java.util.Objects.requireNonNull;

import dev.refinery.ingest.files.SourceFile;
import dev.refinery.model.Advice;
import dev.refinery.model.Printable;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import dev.refinery.schemas.decode.RecordDecoder;
import dev.refinery.schemas.fields.SourceSpellings;
import dev.refinery.schemas.fields.Traits;
import dev.refinery.schemas.infer.RejectTally;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.Decoded;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.RowType;

/** One reading of all of a source's records, which gives the columns that a run would infer. */
final class FileScan {
  /** A file that a run would refuse, whatever its settings for bad records. */
  static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final String file;

    Unreadable(Path file, RefineryException cause) {
      super(cause.getMessage(), cause);
      this.file = file.toString();
    }
  }

  private final Source source;
  private final List<SourceFile> files;
  private final Consumer<String> progress;
  private final Set<Advice> advice = new LinkedHashSet<>();
  private final RowType columns;
  private final Traits traits;
  private long records;
  private RejectTally rejects = new RejectTally();

  FileScan(Source source, List<SourceFile> files, Consumer<String> progress) {
    this.source = source;
    this.files = files;
    this.progress = progress;
    SchemaInference settled =
        new SchemaInference(source, new RowType(List.of())).settle(this::show);
    columns = settled.columns();
    traits = settled.traits();
  }

  private void show(SchemaInference inference) {
    records = 0;
    rejects = new RejectTally();
    read(
        inference.spellings(),
        (key, value, landing) -> {
          records += landing.leftOut() == null ? 1 : 0;
          inference
              .check(key, value, landing)
              .ifPresent(rejected -> rejects.add(rejected, landing));
          return true;
        });
    advice.addAll(inference.advice());
  }

  /** Reads the records again, as rows of {@link #columns}. */
  void forEachRow(Consumer<Object[]> rows) {
    RecordDecoder decoder = new RecordDecoder(source, columns, traits);
    read(
        new SchemaInference(source, columns).spellings(),
        (key, value, landing) -> {
          if (decoder.decode(key, value, landing) instanceof Decoded.Row row) {
            rows.accept(row.values());
          }
          return true;
        });
  }

  private void read(SourceSpellings spellings, SourceFile.Visitor visitor) {
    for (SourceFile file : files) {
      progress.accept("Reading " + Printable.of(file.name()));
      try {
        file.read(requireNonNull(source.files()), spellings, visitor)
            .forEach(it -> advice.add(it.after(file.name())));
      } catch (RefineryException e) {
        throw new Unreadable(file.path(), e);
      }
    }
  }

  Source source() {
    return source;
  }

  int files() {
    return files.size();
  }

  RowType columns() {
    return columns;
  }

  long records() {
    return records;
  }

  long rejects() {
    return rejects.count();
  }

  /** Its place and its cause. */
  Optional<String> firstReject() {
    return rejects.first();
  }

  /** What a run would note about the files and their columns. */
  Set<Advice> advice() {
    return advice;
  }
}
