package dev.refinery.ingest.landing;

import dev.refinery.schemas.fields.SourceSpellings.Proof;
import dev.refinery.schemas.infer.SchemaInference;
import dev.refinery.schemas.record.LandingHeaders;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What one source has had from files: its raw table, and its topic for records that are not there
 * yet. Offsets are those of partition 0, as the raw table counts them.
 */
public interface Archive {
  /** A record of a file. It is valid only during the call that passes it. */
  @SuppressWarnings("ArrayRecordComponent") // Handed on at once, and never compared.
  record Landed(
      String file,
      long offset,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Function<String, byte @Nullable []> headers) {
    public LandingHeaders landing() {
      return LandingHeaders.from(headers);
    }
  }

  /**
   * How far the records reach.
   *
   * @param archived where those of the raw table end
   * @param hasGap whether Kafka has lost some that were not archived
   */
  record Extent(long archived, long end, boolean hasGap) {}

  /** The source's recorded columns. */
  RowType columns();

  /** A new one, which goes on from all that is recorded of the source. */
  SchemaInference inference();

  Extent extent();

  /** Whether retention has taken records from the raw table. */
  boolean hasExpired();

  /** Passes the records from an offset on, in any order: those of the named files, or else all. */
  void forEach(long from, @Nullable Set<String> files, Consumer<Landed> action);

  /** Tells the records that no replacement has made void. */
  Predicate<Landed> current();

  /**
   * Stores a copy of a file before its transaction commits, and again if that is repeated.
   *
   * @param sha256 of the file's bytes, in hex
   */
  void keepCopy(String sha256, Path file);

  void dropCopy(String sha256, Path file);

  boolean hasCopy(String sha256, Path file);

  /** The unzipped content of a copy that it has. */
  InputStream openCopy(String sha256, Path file) throws IOException;

  /** What {@link #keepList} was last given, or a part of it after a crash. */
  Optional<byte[]> list();

  void keepList(byte[] list);

  /** What the files that have landed have proved about their spellings. */
  List<Proof> proofs();

  /** Adds to them, before the file's transaction commits. */
  void keepProofs(List<Proof> proofs);
}
