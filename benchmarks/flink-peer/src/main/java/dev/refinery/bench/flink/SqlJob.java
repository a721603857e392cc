package dev.refinery.bench.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.List;
import java.util.Properties;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;

/** Runs the settings and SQL of one table format as a single job, until it has committed all. */
public final class SqlJob {
  private final String kafka;
  private final String folder;

  private SqlJob(String kafka, String folder) {
    this.kafka = kafka;
    this.folder = folder;
  }

  /** Takes {@code iceberg} or {@code paimon}, the broker's address, and a folder to write in. */
  public static void main(String[] arguments) throws Exception {
    new SqlJob(arguments[1], arguments[2]).run(arguments[0]);
    // The local cluster's threads would linger.
    System.exit(0);
  }

  private void run(String format) throws Exception {
    Properties settings = new Properties();
    settings.load(
        new StringReader(resource("flink.properties") + resource(format + ".properties")));
    TableEnvironment tables =
        TableEnvironment.create(ConfigurationUtils.createConfiguration(settings));
    StatementSet inserts = tables.createStatementSet();
    String script = resource("sources.sql") + resource(format + ".sql");
    for (String statement : List.of(script.split(";\n"))) {
      if (statement.contains("INSERT INTO")) {
        inserts.addInsertSql(statement);
      } else {
        tables.executeSql(statement);
      }
    }
    inserts.execute().await();
  }

  private String resource(String name) throws IOException {
    try (InputStream text = SqlJob.class.getResourceAsStream("/" + name)) {
      return new String(text.readAllBytes(), UTF_8)
          .replace("${kafka}", kafka)
          .replace("${folder}", folder);
    }
  }
}
