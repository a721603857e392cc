package dev.refinery.k8s;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.refinery.model.Consumer;
import dev.refinery.model.Kubernetes;
import dev.refinery.model.RefineryException;
import dev.refinery.model.yaml.ProjectReader;
import dev.refinery.model.yaml.WrittenProject;
import dev.refinery.supervisor.cluster.Deployable;
import dev.refinery.workspace.ProjectFiles;
import dev.refinery.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A project as a ConfigMap, a FlinkDeployment for each job and a NetworkPolicy. Rendering reaches
 * no service.
 */
public final class Resources {
  private static final String ENTRY_CLASS = "dev.refinery.cli.cluster.Application";

  private static final String NAME_LABEL = "app.kubernetes.io/name";
  private static final String INSTANCE_LABEL = "app.kubernetes.io/instance";
  private static final double JOB_MANAGER_CORES = 1;
  private static final double TASK_MANAGER_CORES = 2;

  private final String project;
  private final String profile;
  private final Kubernetes kubernetes;
  private final Variables variables;

  /** Names phase 1, and labels all that one project has under one profile. */
  private final String instance;

  private final String secret;
  private final ProjectVolume volume;
  private final SortedMap<String, String> settings;

  private Resources(Workspace workspace, Kubernetes kubernetes, Variables variables)
      throws IOException {
    project = workspace.project().name();
    profile = requireNonNull(workspace.profileName());
    this.kubernetes = kubernetes;
    this.variables = variables;
    instance = ResourceNames.of(project, profile);
    secret = requireNonNullElse(kubernetes.secret(), instance);
    volume =
        new ProjectVolume(instance, ProjectFiles.of(workspace.project()), kubernetes.jarsInImage());
    settings =
        DeploymentSettings.of(
            workspace, requireNonNullElse(kubernetes.taskManager().cpu(), TASK_MANAGER_CORES));
  }

  /** The resources as YAML, the same for the same project. */
  public static String render(
      Path folder, @Nullable String profile, Map<String, String> environment) throws IOException {
    WrittenProject written =
        new WrittenProject(folder, profile == null ? Set.of() : Set.of(profile));
    Variables variables = new Variables(written.values(), environment);
    Workspace workspace =
        new Workspace(ProjectReader.read(folder, variables.environment(), profile), profile);
    Deployable.require(workspace);
    Kubernetes kubernetes = workspace.profile().kubernetes();
    if (kubernetes == null) {
      throw RefineryException.invalid(
          "The profile \"%s\" needs \"kubernetes: {image: NAME}\", with the image that you built from k8s/Dockerfile."
              .formatted(profile));
    }
    if (workspace.profile().catalog().getOrDefault("warehouse", "").matches("(file:|/).*")) {
      throw RefineryException.invalid(
          "In the profile \"%s\", the catalog's warehouse is on a pod's own disk, which goes with the pod. Give it an address such as s3://bucket/warehouse."
              .formatted(profile));
    }
    variables.requireNoSecretShown();
    return new Resources(workspace, kubernetes, variables).text(workspace.project().consumers());
  }

  private String text(List<Consumer> consumers) {
    List<ImmutableMap<String, Object>> resources = new ArrayList<>();
    resources.add(volume.configMap(metadata(volume.name(), "project")));
    resources.add(deployment(metadata(instance, "phase-1"), List.of()));
    for (Consumer consumer : consumers) {
      resources.add(
          deployment(
              metadata(ResourceNames.of(project, profile, consumer.name()), "consumer"),
              List.of("--consumer", consumer.name())));
    }
    resources.add(NetworkPolicy.of(metadata(instance, "project"), podLabels()));
    return """
    # The Secret %s must have: %s
    # It may have: %s
    # To apply this, and remove what the project no longer has:
    #   kubectl apply -f FILE%s --prune -l %s=%s \\
    #     --prune-allowlist=core/v1/ConfigMap --prune-allowlist=flink.apache.org/v1beta1/FlinkDeployment
    """
            .formatted(
                secret,
                secretKeys(false),
                secretKeys(true),
                kubernetes.namespace() == null ? "" : " -n " + kubernetes.namespace(),
                INSTANCE_LABEL,
                instance)
        + Yaml.write(resources);
  }

  private Map<String, String> podLabels() {
    return ImmutableMap.of(NAME_LABEL, "refinery", INSTANCE_LABEL, instance);
  }

  private String secretKeys(boolean optional) {
    String keys =
        variables.references().values().stream()
            .filter(reference -> reference.optional() == optional)
            .map(Variables.Reference::key)
            .distinct()
            .sorted()
            .collect(joining(" "));
    return keys.isEmpty() ? "nothing" : keys;
  }

  private Map<String, Object> metadata(String name, String component) {
    Map<String, Object> metadata = new LinkedHashMap<>(Map.of("name", name));
    if (kubernetes.namespace() != null) {
      metadata.put("namespace", kubernetes.namespace());
    }
    metadata.put(
        "labels",
        ImmutableMap.of(
            NAME_LABEL,
            "refinery",
            INSTANCE_LABEL,
            instance,
            "app.kubernetes.io/component",
            component));
    return metadata;
  }

  private ImmutableMap<String, Object> deployment(Map<String, Object> metadata, List<String> job) {
    List<String> arguments =
        new ArrayList<>(List.of("--project", ProjectVolume.FOLDER, "--profile", profile));
    arguments.addAll(job);
    Map<String, Object> spec = new LinkedHashMap<>();
    spec.put("image", kubernetes.image());
    spec.put("flinkVersion", "v2_1");
    spec.put("mode", "native");
    spec.put("serviceAccount", "refinery");
    spec.put(
        "job",
        ImmutableMap.of(
            "jarURI",
            "local:///opt/refinery/refinery-job.jar",
            "entryClass",
            ENTRY_CLASS,
            "args",
            arguments,
            "parallelism",
            Integer.valueOf(requireNonNull(settings.get(DeploymentSettings.PARALLELISM))),
            // The job finds the checkpoint that fits its tables; the operator would restore any.
            "upgradeMode",
            "stateless"));
    spec.put("jobManager", pod(kubernetes.jobManager(), "jobmanager", JOB_MANAGER_CORES, "3Gi"));
    spec.put(
        "taskManager", pod(kubernetes.taskManager(), "taskmanager", TASK_MANAGER_CORES, "4Gi"));
    spec.put("flinkConfiguration", settings);
    spec.put("podTemplate", PodTemplate.of(volume, variables, secret, podLabels()));
    return ImmutableMap.of(
        "apiVersion",
        "flink.apache.org/v1beta1",
        "kind",
        "FlinkDeployment",
        "metadata",
        metadata,
        "spec",
        spec);
  }

  /** The operator puts this over Flink's own setting of memory, so that serves as the default. */
  private Object pod(Kubernetes.Pod pod, String process, double cores, String memory) {
    Map<String, Object> resource = new LinkedHashMap<>();
    resource.put("cpu", requireNonNullElse(pod.cpu(), cores));
    resource.put(
        "memory",
        requireNonNullElse(
            pod.memory(), settings.getOrDefault(process + ".memory.process.size", memory)));
    if (pod.disk() != null) {
      resource.put("ephemeralStorage", pod.disk());
    }
    return Map.of("resource", resource);
  }
}
