package dev.refinery.bench.parts;

import dev.refinery.bench.process.Usage;
import dev.refinery.bench.report.Figure;
import dev.refinery.bench.report.Report;
import dev.refinery.bench.workload.Output;
import java.util.ArrayList;
import java.util.List;

/** One refinery with three consumers, against three that each do the shared work for one. */
record Sharing(Settings settings, Report report) {
  private static final List<Output> TABLES =
      List.of(Output.SALE_FEATURES, Output.BRAND_REVENUE, Output.SALE_LINES);

  private record Runs(double scale, Usage threeConsumers, List<Usage> pipelines) {}

  void measure() throws Exception {
    // Four loads at the full scale would take too long.
    double scale = settings.scale() / 4;
    try (Site site = new Site(settings, "sharing", scale)) {
      Usage together = run(site, "together", TABLES);
      List<Usage> apart = new ArrayList<>();
      for (Output table : TABLES) {
        apart.add(run(site, table.tableName(), List.of(table)));
      }
      report.note("sharing", new Runs(scale, together, apart));
      report.put(
          Figure.THREE_CONSUMERS_VS_THREE_PIPELINES,
          together.cpuSeconds() / apart.stream().mapToDouble(Usage::cpuSeconds).sum());
    }
  }

  private Usage run(Site site, String name, List<Output> tables) throws Exception {
    Project project = new Project(settings, "sharing-" + name, site.feed());
    project.addConsumers(tables);
    Usage usage = project.command("run").run(site.timeout());
    project.check();
    return usage;
  }
}
