package dev.refinery.cluster;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.servers.FlinkCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;

/** Looks at a cluster through its REST API and its logs. */
record ClusterWatch(FlinkCluster cluster) {
  private static final Duration PATIENCE = Duration.ofMinutes(8);
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A missing node while the JobManager does not answer. */
  JsonNode get(String path) throws Exception {
    return JSON.readTree(cluster.rest("GET", path).orElse(""));
  }

  /** The ids of the jobs in this state, by name. */
  Map<String, String> jobs(String state) throws Exception {
    Map<String, String> ids = new TreeMap<>();
    for (JsonNode job : get("/jobs/overview").path("jobs")) {
      if (job.path("state").asText().equals(state)) {
        ids.put(job.path("name").asText(), job.path("jid").asText());
      }
    }
    return ids;
  }

  void await(String what, Callable<Boolean> condition) throws Exception {
    await(what, condition, List.of(this));
  }

  static void await(String what, Callable<Boolean> condition, List<ClusterWatch> clusters)
      throws Exception {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.call()) {
      assertThat(Instant.now())
          .withFailMessage(
              () ->
                  "Still waiting for "
                      + what
                      + " after:\n"
                      + clusters.stream()
                          .map(ClusterWatch::supervisorLines)
                          .collect(joining("\n\n")))
          .isBefore(deadline);
      Thread.sleep(500);
    }
  }

  /** What the supervisors have told the log. */
  String supervisorLines() {
    try {
      return cluster
          .output()
          .lines()
          .filter(line -> line.matches("\\S+ \\S+ \\w+ +(dev\\.)?refinery.*"))
          .map(line -> line.replaceAll(" +", " "))
          .collect(joining("\n"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every reply that describes the cluster, a job or a task, and all the logs. */
  String allThatItShows() throws Exception {
    List<String> paths =
        new ArrayList<>(
            List.of("/config", "/jobmanager/config", "/jobmanager/environment", "/jobs/overview"));
    for (JsonNode job : get("/jobs/overview").path("jobs")) {
      String path = "/jobs/" + job.path("jid").asText();
      for (String part :
          List.of(
              "",
              "/config",
              "/plan",
              "/exceptions",
              "/accumulators?includeSerializedValue=true",
              "/checkpoints",
              "/jobmanager/config",
              "/jobmanager/environment",
              "/execution-result")) {
        paths.add(path + part);
      }
    }
    StringBuilder shown = new StringBuilder(cluster.output());
    for (String path : paths) {
      shown.append(
          cluster.rest("GET", path).orElseThrow(() -> new AssertionError("No reply to " + path)));
    }
    return shown.toString();
  }

  /** Names the lines, as the whole text is megabytes long. */
  static void assertNoneOf(List<String> secrets, String text) {
    assertThat(text.lines().filter(line -> secrets.stream().anyMatch(line::contains))).isEmpty();
  }
}
