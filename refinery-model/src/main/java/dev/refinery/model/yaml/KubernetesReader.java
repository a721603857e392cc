package dev.refinery.model.yaml;

import dev.refinery.model.Kubernetes;
import java.util.Optional;

/** Reads a profile's {@code kubernetes}. */
final class KubernetesReader {
  private static final String LABEL = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
  private static final String SIZE = "[1-9][0-9]{0,6}[MGT]i";

  private KubernetesReader() {}

  static Section section(Setting setting) {
    return setting.section(
        "image", "namespace", "secret", "jars_in_image", "job_manager", "task_manager");
  }

  static Kubernetes read(Section kubernetes) {
    String name = "a name of small letters, digits and -";
    kubernetes.require("image");
    return new Kubernetes(
        matching(kubernetes, "image", "[\\w./:@\\[\\]-]+", "an image's name, such as refinery:1.0")
            .orElse(""),
        matching(kubernetes, "namespace", LABEL, name).orElse(null),
        matching(kubernetes, "secret", LABEL + "(\\." + LABEL + "){0,2}", name).orElse(null),
        kubernetes.get("jars_in_image").flatMap(Setting::flag).orElse(false),
        kubernetes.get("job_manager").map(KubernetesReader::pod).orElse(Kubernetes.Pod.DEFAULT),
        kubernetes.get("task_manager").map(KubernetesReader::pod).orElse(Kubernetes.Pod.DEFAULT));
  }

  private static Kubernetes.Pod pod(Setting setting) {
    Section pod = setting.section("cpu", "memory", "disk");
    return new Kubernetes.Pod(
        matching(pod, "cpu", "(?=.*[1-9])[0-9]{1,3}(\\.[0-9]{1,3})?", "cores, such as 2 or 0.5")
            .map(Double::valueOf)
            .orElse(null),
        matching(pod, "memory", SIZE, "a size such as 2560Mi or 4Gi").orElse(null),
        matching(pod, "disk", SIZE, "a size such as 100Gi").orElse(null));
  }

  private static Optional<String> matching(
      Section section, String key, String pattern, String expected) {
    return section
        .get(key)
        .flatMap(
            setting ->
                setting.parsed(
                    expected, text -> Optional.of(text).filter(t -> t.matches(pattern))));
  }
}
