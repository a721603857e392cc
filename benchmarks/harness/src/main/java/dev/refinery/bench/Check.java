package dev.refinery.bench;

import dev.refinery.bench.lake.RefineryCatalog;
import dev.refinery.bench.lake.WrongResult;
import dev.refinery.bench.workload.Output;
import dev.refinery.bench.workload.Workload;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Checks the five tables of a project run against 'serve'.")
final class Check implements Callable<Integer> {
  @Option(names = "--scale", description = "TPC-H scale (default: ${DEFAULT-VALUE}).")
  private double scale = 0.2;

  @Parameters(paramLabel = "DIR", description = "The project's folder.")
  private Path project = Path.of("");

  @Override
  public Integer call() {
    try (RefineryCatalog catalog = new RefineryCatalog(project)) {
      catalog.lake().check(Workload.load(scale, event -> {}).expected(), Output.PHASE_ONE);
      System.out.println("All five tables are right.");
      return 0;
    } catch (WrongResult e) {
      System.out.println("Wrong: " + e.getMessage());
      return 1;
    }
  }
}
