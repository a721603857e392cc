package dev.refinery.model.yaml;

import dev.refinery.model.Profile;
import dev.refinery.model.Project;
import dev.refinery.model.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads {@code profiles}, apart from their {@code to}. */
final class ProfileReader {
  private ProfileReader() {}

  /** Checks the keys of all, and reads the values of the chosen one alone. */
  static Map<String, Profile> read(Setting owner, List<Setting> profiles, @Nullable String chosen) {
    Map<String, Profile> found = Map.of();
    for (Setting entry : profiles) {
      Section profile = entry.section("kafka", "registry", "catalog", "flink", "to", "kubernetes");
      List<Setting> kafka = profile.entries("kafka");
      List<Setting> registry = profile.entries("registry");
      if (!registry.isEmpty() && registry.stream().noneMatch(each -> each.name().equals("url"))) {
        registry.get(0).report("\"registry\" needs \"url\".");
      }
      List<Setting> catalog = profile.entries("catalog");
      List<Setting> flink = profile.entries("flink");
      Optional<Section> kubernetes = profile.get("kubernetes").map(KubernetesReader::section);
      if (entry.name().equals(chosen)) {
        found =
            Map.of(
                entry.name(),
                new Profile(
                    values(kafka),
                    values(registry),
                    values(catalog),
                    values(flink),
                    kubernetes.map(KubernetesReader::read).orElse(null)));
      }
    }
    if (chosen != null && found.isEmpty()) {
      List<String> names = profiles.stream().map(Setting::name).toList();
      owner.report(
          "there is no profile \"%s\". The project has %s.%s"
              .formatted(
                  chosen,
                  names.isEmpty() ? "none" : String.join(", ", names),
                  Spelling.didYouMean(chosen, names)));
    }
    return found;
  }

  private static Map<String, String> values(List<Setting> entries) {
    Map<String, String> values = new HashMap<>();
    entries.forEach(entry -> entry.anyText().ifPresent(text -> values.put(entry.name(), text)));
    return Map.copyOf(values);
  }

  /** The embedded registry does not have the ids that another Kafka's records name. */
  static void requireRegistry(Project project, Setting entry) {
    Profile profile = project.profiles().get(entry.name());
    if (profile != null && !profile.kafka().isEmpty() && profile.registry().isEmpty()) {
      project.sources().stream()
          .filter(source -> source.format().needsRegistry())
          .findFirst()
          .ifPresent(
              source ->
                  entry.report(
                      "a profile with \"kafka\" needs \"registry\" too, as the source \"%s\" reads Avro. Give it the \"url\" of the registry that the topic's producers use."
                          .formatted(source.name())));
      project.published().stream()
          .findFirst()
          .ifPresent(
              table ->
                  entry.report(
                      "a profile with \"kafka\" needs \"registry\" too, as %s is published. Give it the \"url\" of the registry that subscribers use."
                          .formatted(table)));
    }
  }
}
