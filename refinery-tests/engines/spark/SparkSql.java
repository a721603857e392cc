import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.Temporal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Spark in one process, with the settings of the file that its argument names. Each line of input
 * is a statement as a JSON string, and gets a line of JSON with its rows or its error.
 */
public final class SparkSql {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] arguments) throws IOException {
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    System.getProperties().load(Files.newBufferedReader(Path.of(arguments[0])));
    SparkSession spark = SparkSession.builder().getOrCreate();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      out.println(JSON.writeValueAsString(answer(spark, JSON.readValue(line, String.class))));
    }
    System.exit(0);
  }

  private static Map<String, Object> answer(SparkSession spark, String sql) {
    try {
      Dataset<Row> result = spark.sql(sql);
      List<Object> rows = result.collectAsList().stream().map(SparkSql::plain).toList();
      return Map.of("columns", result.columns(), "rows", rows);
    } catch (Exception e) {
      return Map.of("error", e.toString());
    }
  }

  private static Object plain(Object value) {
    if (value instanceof Row row) {
      return plain(row.toSeq());
    } else if (value instanceof scala.collection.Seq<?> array) {
      return CollectionConverters.asJava(array).stream().map(SparkSql::plain).toList();
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      CollectionConverters.asJava(map).forEach((key, entry) -> entries.put(key, plain(entry)));
      return entries;
    }
    return value instanceof Temporal ? value.toString() : value;
  }
}
