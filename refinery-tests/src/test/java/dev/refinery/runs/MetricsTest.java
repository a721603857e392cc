package dev.refinery.runs;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.refinery.testing.TestRefinery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.metrics.CharacterFilter;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.LogicalScopeProvider;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The metrics of two real jobs, as a reporter gets them. */
public class MetricsTest {
  private static final String PREFIX = "flink_taskmanager_job_task_operator_refinery_";
  private static final String PROJECT =
      """
      name: shop
      commit_every: 1s
      sources:
        orders:
          files: orders/*.jsonl
          partitions: 1
          key: [id]
          max_rejects: 50%
          expect: {priced: price > 0, cheap: {check: price < 9, on_fail: warn}}
          references: [{columns: [follows], to: orders}]
      functions:
        gate: dev.refinery.runs.MetricsTest$Gate
      tables:
        passed: {key: [id], sql: "SELECT id, gate(price) AS price FROM orders"}
      consumers:
        daily:
          every: 1d
          tables:
            dear: {sql: SELECT id FROM passed, expect: {even: "MOD(id, 2) = 0"}}
      profiles:
        watched:
          flink:
            parallelism.default: 1
            metrics.reporter.test.factory.class: dev.refinery.runs.MetricsTest$Reporter
      """;

  private static final Map<Metric, Series> REPORTED = new ConcurrentHashMap<>();
  private static final CountDownLatch ENTERED = new CountDownLatch(1);
  private static final CountDownLatch OPENED = new CountDownLatch(1);

  /** A metric under its name in Prometheus. */
  private record Series(String name, Map<String, String> labels) {}

  @TempDir Path folder;

  @Test
  void metricsFollowAJobThatIdlesSticksAndGoesOn() throws IOException {
    try (TestRefinery refinery = new TestRefinery(folder)) {
      refinery.write("refinery.yaml", PROJECT);
      deliver(
          "1", "'id': 1, 'price': 5, 'follows': 77", "'id': 2, 'price': 0", "'id': 3, 'price': 9");
      TestRefinery.Running run = refinery.follow("--profile", "watched").awaitFollowing();
      try {
        idles(run);
        namesAreThoseOfTheRulesAndTheDocs();
        sticks(run);
      } finally {
        OPENED.countDown();
      }
      run.await(() -> phaseOne("table_rows", "shop.passed") == 5 && phaseOne("source_lag") == 0);
      assertThat(phaseOne("source_records")).isEqualTo(6);
      run.await(() -> consumer("source_lag") >= 3);
      assertThat(consumer("table_rows", "shop_daily.dear")).isZero();
    }
  }

  private static void idles(TestRefinery.Running run) {
    run.await(() -> phaseOne("source_lag") == 0 && phaseOne("commit_seconds") > 0);
    run.await(() -> consumer("source_lag") >= 0 && consumer("rejects") == 2);
    run.await(() -> phaseOne("table_rows", "shop.orders") == 2);
    assertThat(phaseOne("source_records")).isEqualTo(3);
    assertThat(phaseOne("source_rejected_records")).isEqualTo(1);
    assertThat(phaseOne("source_max_rejects")).isEqualTo(0.5);
    assertThat(phaseOne("rejects")).isEqualTo(2);
    assertThat(phaseOne("orphans")).isEqualTo(1);
    assertThat(phaseOne("table_data_files", "shop.orders")).isEqualTo(1);
    assertThat(phaseOne("table_delete_files", "shop.orders")).isZero();
    assertThat(phaseOne("table_bytes", "shop.orders")).isPositive();
    assertThat(phaseOne("interval_seconds")).isEqualTo(1);
    assertThat(consumer("interval_seconds")).isEqualTo(86_401);
  }

  private void sticks(TestRefinery.Running run) throws IOException {
    deliver("2", "'id': 5, 'price': 7");
    run.await(() -> ENTERED.getCount() == 0);
    deliver("3", "'id': 7, 'price': 1", "'id': 9, 'price': 1");
    // Three records, and the markers that end their two transactions.
    run.await(() -> phaseOne("source_lag") >= 5);
    double age = phaseOne("source_freshness_seconds");
    run.await(() -> phaseOne("source_freshness_seconds") > age);
    assertThat(phaseOne("table_rows", "shop.orders")).isEqualTo(2);
  }

  private static void namesAreThoseOfTheRulesAndTheDocs() throws IOException {
    List<String> names = REPORTED.values().stream().map(Series::name).distinct().toList();
    assertThat(found("flink_\\w+", "k8s/base/alerts.yaml")).isNotEmpty().isSubsetOf(names);
    assertThat(
            found("(?m)(?<=^\\| `)[a-z_]+(?=` \\|)", "docs/operating/metrics.md")
                .map(PREFIX::concat))
        .containsExactlyInAnyOrderElementsOf(names);
  }

  private static Stream<String> found(String regex, String file) throws IOException {
    String text = Files.readString(Path.of(System.getProperty("refinery.home"), file));
    return Pattern.compile(regex).matcher(text).results().map(MatchResult::group);
  }

  /** By a rename, so that the run never sees half a file. */
  private void deliver(String name, String... records) throws IOException {
    Path draft =
        Files.write(
            folder.resolve("draft"),
            Stream.of(records).map(fields -> "{" + fields.replace('\'', '"') + "}").toList());
    Files.move(draft, Files.createDirectories(folder.resolve("orders")).resolve(name + ".jsonl"));
  }

  private static double phaseOne(String name, String... labels) {
    return value(false, name, labels);
  }

  private static double consumer(String name, String... labels) {
    return value(true, name, labels);
  }

  /** NaN until it is reported. */
  private static double value(boolean consumer, String name, String... labels) {
    return REPORTED.entrySet().stream()
        .filter(
            entry -> {
              Series series = entry.getValue();
              return series.name().equals(PREFIX + name)
                  && series.labels().get("<job_name>").contains("daily") == consumer
                  && series.labels().getOrDefault("<source>", "orders").equals("orders")
                  && series.labels().values().containsAll(List.of(labels));
            })
        .mapToDouble(
            entry ->
                entry.getKey() instanceof Counter counter
                    ? counter.getCount()
                    : ((Number) ((Gauge<?>) entry.getKey()).getValue()).doubleValue())
        .findAny()
        .orElse(Double.NaN);
  }

  /** Holds the job up at a price of 7. */
  public static final class Gate extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public Long eval(Long price) {
      if (price == 7) {
        ENTERED.countDown();
        Uninterruptibles.awaitUninterruptibly(OPENED);
      }
      return price;
    }
  }

  /** Names metrics as Flink's Prometheus reporter does, which would listen on every interface. */
  public static final class Reporter implements MetricReporterFactory, MetricReporter {
    @Override
    public MetricReporter createMetricReporter(Properties properties) {
      return this;
    }

    @Override
    public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
      String scope =
          LogicalScopeProvider.castFrom(group).getLogicalScope(CharacterFilter.NO_OP_FILTER, '_');
      String full = "flink_" + scope + "_" + name;
      if (full.startsWith(PREFIX)) {
        REPORTED.put(metric, new Series(full, group.getAllVariables()));
      }
    }

    @Override
    public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
      REPORTED.remove(metric);
    }

    @Override
    public void open(MetricConfig config) {}

    @Override
    public void close() {}
  }
}
