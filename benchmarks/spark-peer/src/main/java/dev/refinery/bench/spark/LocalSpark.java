package dev.refinery.bench.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Spark as this module's resources set it up. */
final class LocalSpark {
  private LocalSpark() {}

  /** Its catalog {@code lake} and its scratch files are in {@code folder}. */
  static SparkSession start(String folder) throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(resource("spark.properties").replace("${folder}", folder)));
    SparkSession.Builder builder = SparkSession.builder();
    settings.stringPropertyNames().forEach(key -> builder.config(key, settings.getProperty(key)));
    return builder.getOrCreate();
  }

  /** The columns of a query's one row are parameters of the statements after it. */
  static void runScript(SparkSession spark, String name) throws IOException {
    Map<String, Object> parameters = new HashMap<>();
    for (String statement : List.of(resource(name).split(";\n"))) {
      Dataset<Row> result = spark.sql(statement, parameters);
      if (result.columns().length > 0) {
        Row row = result.head();
        for (String column : result.columns()) {
          parameters.put(column, row.getAs(column));
        }
      }
    }
  }

  private static String resource(String name) throws IOException {
    try (InputStream text = LocalSpark.class.getResourceAsStream("/" + name)) {
      return new String(text.readAllBytes(), UTF_8);
    }
  }
}
