package dev.refinery.cli.flink;

import dev.refinery.lake.commit.JobPlan;
import dev.refinery.sql.UserFunctions;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Turns a planned job into what a cluster takes. */
public record JobGraphs(Configuration settings, UserFunctions functions) {
  public int parallelism() {
    return settings.get(CoreOptions.DEFAULT_PARALLELISM);
  }

  public Configuration settingsOf(JobPlan plan) {
    Configuration all = new Configuration(settings);
    all.addAll(plan.settings());
    return all;
  }

  public StreamGraph streamGraph(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build) {
    StreamGraph graph =
        build.apply(new StreamExecutionEnvironment(settingsOf(plan), functions.classLoader()));
    graph.setJobName(name);
    return graph;
  }

  public JobGraph build(
      String name, JobPlan plan, Function<StreamExecutionEnvironment, StreamGraph> build) {
    JobGraph job = streamGraph(name, plan, build).getJobGraph(functions.classLoader(), null);
    functions.jars().forEach(jar -> job.addJar(new org.apache.flink.core.fs.Path(jar.toUri())));
    return job;
  }
}
