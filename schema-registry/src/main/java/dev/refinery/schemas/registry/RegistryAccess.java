package dev.refinery.schemas.registry;

import java.io.Serializable;
import java.util.Map;

/** A registry's settings, which travel with a job to its tasks. */
public record RegistryAccess(Map<String, String> settings) implements Serializable {
  public static RegistryAccess at(String url) {
    return new RegistryAccess(Map.of("url", url));
  }

  /** Makes no call yet. */
  public SchemaRegistry open() {
    return new ConfluentRegistry(settings);
  }

  /** The settings can hold secrets. */
  @Override
  public String toString() {
    return "RegistryAccess";
  }
}
