package dev.refinery.bench.lake;

import dev.refinery.bench.workload.Output;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** The embedded catalog of a project that has run, opened as another engine would. */
public final class RefineryCatalog implements AutoCloseable {
  private final JdbcCatalog catalog = new JdbcCatalog(null, null, false);

  public RefineryCatalog(Path project) {
    Path state = project.toAbsolutePath().resolve(".refinery");
    String database = state.resolve("catalog.db").toUri().getRawPath();
    catalog.setConf(new Configuration());
    catalog.initialize(
        "refinery",
        Map.of(
            "uri",
            "jdbc:sqlite:file:" + database + "?busy_timeout=30000",
            "jdbc.schema-version",
            "V1",
            "warehouse",
            state.resolve("warehouse").toString()));
  }

  public IcebergLake lake() {
    return new IcebergLake(
        topic -> table("bench_raw", topic), table -> table(namespace(table), table.tableName()));
  }

  /** Starts to watch the commits of phase 1. */
  public CommitWatch watchCommits() {
    return new CommitWatch(table("bench_audit", "commits"));
  }

  public CommitWatch watchCommits(String consumer) {
    return new CommitWatch(table("bench_audit", "commits_" + consumer));
  }

  private static String namespace(Output table) {
    return table.consumer().map(consumer -> "bench_" + consumer).orElse("bench");
  }

  public Table table(String namespace, String name) {
    return catalog.loadTable(TableIdentifier.of(namespace, name));
  }

  @Override
  public void close() {
    catalog.close();
  }
}
