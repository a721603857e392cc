package dev.refinery.bench.parts;

import dev.refinery.bench.lake.IcebergLake;
import dev.refinery.bench.lake.RefineryCatalog;
import dev.refinery.bench.report.Figure;
import dev.refinery.bench.report.Report;
import dev.refinery.bench.report.Samples;
import dev.refinery.bench.workload.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.Table;

/** What Spark pays to scan the joined table as it is, against a compacted copy. */
record Scan(Settings settings, Report report) {
  private record Scans(
      List<Double> cpuSeconds, List<Double> compactedCpuSeconds, Map<String, String> snapshot) {}

  void measure(String name, Figure figure, Project project)
      throws IOException, InterruptedException {
    try (RefineryCatalog catalog = project.catalog()) {
      measure(name, figure, catalog.lake(), settings.rounds());
    }
  }

  void measure(String name, Figure figure, IcebergLake lake, int rounds)
      throws IOException, InterruptedException {
    Path folder = settings.work().resolve(name);
    Table table = lake.keyed().apply(Output.SALES);
    List<String> arguments =
        new ArrayList<>(
            List.of(lake.metadataFile(Output.SALES), Integer.toString(rounds), folder.toString()));
    table.properties().entrySet().stream()
        .filter(property -> property.getKey().startsWith("write.parquet."))
        .forEach(property -> arguments.add(property.getKey() + "=" + property.getValue()));
    new PeerJvm(settings)
        .spark("TimedScan", arguments, folder)
        .run(Settings.timeout(settings.scale()));
    List<String> lines = Files.readAllLines(folder.resolve("scans.txt"));
    Samples asLeft = column(lines, 0);
    Samples compacted = column(lines, 1);
    Map<String, String> totals = new TreeMap<>(table.currentSnapshot().summary());
    totals.keySet().removeIf(key -> !key.startsWith("total-"));
    report.note(name, new Scans(asLeft.values(), compacted.values(), totals));
    report.put(figure, asLeft.median() / compacted.median());
  }

  private static Samples column(List<String> lines, int index) {
    return new Samples(
        lines.stream().map(line -> Double.valueOf(line.split(" ", 2)[index])).toList());
  }
}
