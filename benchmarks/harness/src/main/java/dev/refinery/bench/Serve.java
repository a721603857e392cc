package dev.refinery.bench;

import dev.refinery.bench.kafka.Feed;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "serve", description = "Keeps a loaded broker running, to profile against.")
final class Serve implements Callable<Integer> {
  @Option(names = "--scale", description = "TPC-H scale (default: ${DEFAULT-VALUE}).")
  private double scale = 0.2;

  @Parameters(paramLabel = "DIR", description = "A new folder for the broker.")
  private Path folder = Path.of("");

  @Override
  public Integer call() throws Exception {
    try (Feed feed = new Feed(scale, folder.toAbsolutePath())) {
      System.err.println(feed.workload().events() + " events are loaded.");
      System.out.println(feed.address());
      Thread.currentThread().join();
    }
    return 0;
  }
}
