package dev.refinery.bench.parts;

import dev.refinery.bench.kafka.Topics;
import dev.refinery.bench.process.Command;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Calls Refinery on a project that reads some topics. */
record Launcher(Path program, Path project, Topics topics) {
  Command command(String... arguments) {
    return command(Duration.ofSeconds(5), arguments);
  }

  Command command(Duration commitEvery, String... arguments) {
    List<String> words = new ArrayList<>(List.of(program.toString()));
    words.addAll(List.of(arguments));
    words.addAll(List.of("-p", project.toString(), "--profile", "bench"));
    return new Command(
        words,
        Map.of(
            "REFINERY_JAVA_OPTS",
            Settings.HEAP,
            "BENCH_KAFKA",
            topics.address(),
            "BENCH_COMMIT_EVERY",
            commitEvery.toMillis() + "ms"),
        Path.of(project + ".log"));
  }
}
