package dev.refinery.model;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that {@code run} lands in a source's topic. A null setting is recognised per file.
 *
 * @param path a glob, relative to the project
 * @param header column names for files that have none; empty when each file has its own
 */
public record FileInput(
    String path,
    @Nullable Format format,
    @Nullable String records,
    @Nullable Integer skip,
    List<String> header,
    @Nullable Character delimiter,
    @Nullable String encoding,
    List<String> nulls,
    BadRecords badRecords,
    Redelivery redelivery)
    implements Serializable {

  public enum Format {
    CSV,
    TSV,
    JSON,
    XML,
    AVRO,
    PARQUET,
    LINES,
    KCAT
  }

  /** What a record that cannot be read, or does not fit, does to its file. */
  public enum BadRecords {
    REFUSE,
    REJECT
  }

  /** What happens to a known file name with new content. */
  public enum Redelivery {
    /** The default, which has no name in a project: what is new lands, unless anything is lost. */
    CHANGES,
    APPEND,
    REPLACE,
    REFUSE
  }
}
