package dev.refinery.bench.spark;

import java.io.IOException;
import java.util.List;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/** Structured Streaming to the topics' end, with each batch merged by SQL. */
public final class MergeJob {
  private static final List<String> TOPICS = List.of("parts", "line_items");

  private MergeJob() {}

  /** Takes the events in a batch, the broker's address, and a folder to write in. */
  public static void main(String[] arguments) throws Exception {
    String folder = arguments[2];
    try (SparkSession spark = LocalSpark.start(folder)) {
      LocalSpark.runScript(spark, "tables.sql");
      // A source for each topic. One for both would ration parts over all batches, and every batch
      // would then restate the lines that had come before their part.
      TOPICS.stream()
          .map(topic -> read(spark, arguments[1], topic, arguments[0]))
          .reduce(Dataset::union)
          .orElseThrow()
          .writeStream()
          .option("checkpointLocation", folder + "/checkpoints")
          .trigger(Trigger.AvailableNow())
          .foreachBatch((VoidFunction2<Dataset<Row>, Long>) (batch, id) -> merge(batch))
          .start()
          .awaitTermination();
    }
  }

  private static Dataset<Row> read(
      SparkSession spark, String kafka, String topic, String batchEvents) {
    return spark
        .readStream()
        .format("kafka")
        .option("kafka.bootstrap.servers", kafka)
        .option("subscribe", topic)
        .option("startingOffsets", "earliest")
        .option("maxOffsetsPerTrigger", batchEvents)
        .load();
  }

  private static void merge(Dataset<Row> batch) throws IOException {
    batch.persist().createOrReplaceTempView("batch");
    List<String> present = batch.select("topic").distinct().as(Encoders.STRING()).collectAsList();
    for (String topic : TOPICS) {
      if (present.contains(topic)) {
        LocalSpark.runScript(batch.sparkSession(), topic + ".sql");
      }
    }
    batch.unpersist();
  }
}
