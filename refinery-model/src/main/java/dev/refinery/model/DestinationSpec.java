package dev.refinery.model;

import org.jspecify.annotations.Nullable;

/** One entry of a consumer's {@code to}. */
public sealed interface DestinationSpec {
  record Iceberg() implements DestinationSpec {}

  /** A topic for each table, in the project's Kafka. */
  record Kafka() implements DestinationSpec {}

  record Redis(
      String host,
      int port,
      int database,
      boolean tls,
      @Nullable String user,
      @Nullable String password)
      implements DestinationSpec {

    @Override
    public String toString() {
      return "Redis";
    }
  }

  /** A database; without a URL, the consumer's embedded SQLite file. */
  record Jdbc(
      @Nullable String url,
      @Nullable String user,
      @Nullable String password,
      @Nullable String schema)
      implements DestinationSpec {

    /** A URL can hold a password too, so neither is shown. */
    @Override
    public String toString() {
      return "Jdbc";
    }
  }

  /** Exports under {@code path}, which is relative to the project or on S3. */
  record Files(String path, Format format, Mode mode, boolean escapeFormulas)
      implements DestinationSpec {
    public static boolean isBucket(String path) {
      return path.matches("s3[an]?://[^/]+(/.*)?");
    }

    public enum Format {
      CSV,
      JSONL,
      PARQUET
    }

    public enum Mode {
      SNAPSHOT,
      CHANGES
    }
  }
}
