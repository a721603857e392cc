package dev.refinery.bench.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** All that a run has found so far. */
public final class Report {
  private static final ObjectMapper JSON =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  private final Map<String, Object> conditions;
  private final Map<Figure, Double> figures = new EnumMap<>(Figure.class);
  private final Map<Contender, Load> loads = new EnumMap<>(Contender.class);
  private final Map<String, Object> measurements = new LinkedHashMap<>();
  private final Map<String, String> failures = new LinkedHashMap<>();

  public Report(Map<String, Object> conditions) {
    this.conditions = conditions;
  }

  public void put(Figure figure, double value) {
    figures.put(figure, value);
  }

  /** The best peer is known only once both candidates have a time. */
  public void put(Contender contender, Load load) {
    loads.put(contender, load);
    Map<Contender, Double> rates = rates();
    Double ours = rates.get(Contender.REFINERY);
    Double flink = rates.get(Contender.FLINK_SQL);
    Double spark = rates.get(Contender.SPARK);
    Double paimon = rates.get(Contender.PAIMON);
    if (ours != null && flink != null) {
      put(Figure.VS_FLINK_SQL, ours / flink);
    }
    if (ours != null && spark != null && paimon != null) {
      put(Figure.VS_BEST_PEER, ours / Math.max(spark, paimon));
    }
  }

  /** Keeps what a figure was worked out from. */
  public void note(String name, Object measurement) {
    measurements.put(name, measurement);
  }

  public void fail(String part, String cause) {
    failures.put(part, cause);
  }

  public void writeJson(Path file) throws IOException {
    Map<String, Object> json = new LinkedHashMap<>();
    figures.forEach((figure, value) -> json.put(figure.key(), value));
    json.putAll(conditions);
    Map<String, Load> loadsByKey = new LinkedHashMap<>();
    loads.forEach((contender, load) -> loadsByKey.put(contender.key(), load));
    json.put("loads", loadsByKey);
    json.put("measurements", measurements);
    json.put("failures", failures);
    JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), json);
  }

  public String chart() {
    return Chart.svg(rates());
  }

  public String table() {
    StringBuilder text = new StringBuilder();
    loads.forEach(
        (contender, load) ->
            text.append(
                String.format(
                    Locale.ROOT,
                    "%-20s %7.1f CPU s %7.1f wall s %,8.0f events per CPU s%n",
                    contender.label(),
                    load.usage().cpuSeconds(),
                    load.usage().wallSeconds(),
                    load.eventsPerCpuSecond())));
    figures.forEach(
        (figure, value) ->
            text.append(
                String.format(
                    Locale.ROOT, "%-36s %6.2f  %s%n", figure.key(), value, figure.verdict(value))));
    failures.forEach(
        (part, cause) ->
            text.append("%s: %s%n".formatted(part, cause.lines().findFirst().orElse(""))));
    return text.toString();
  }

  private Map<Contender, Double> rates() {
    Map<Contender, Double> rates = new EnumMap<>(Contender.class);
    loads.forEach((contender, load) -> rates.put(contender, load.eventsPerCpuSecond()));
    return rates;
  }
}
