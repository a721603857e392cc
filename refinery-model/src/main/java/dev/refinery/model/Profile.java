package dev.refinery.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Settings that go to each library unchanged. An empty map means the embedded service. */
public record Profile(
    Map<String, String> kafka,
    Map<String, String> registry,
    Map<String, String> catalog,
    Map<String, String> flink,
    @Nullable Kubernetes kubernetes) {

  public static final Profile EMBEDDED = new Profile(Map.of(), Map.of(), Map.of(), Map.of(), null);

  /** The values can be secrets. */
  @Override
  public String toString() {
    return "Profile";
  }
}
