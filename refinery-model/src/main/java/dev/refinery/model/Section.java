package dev.refinery.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A mapping of the project file with a fixed set of keys. */
final class Section {
  private final Setting owner;
  private final Map<String, Setting> settings = new HashMap<>();

  Section(Setting owner, List<String> keys) {
    this.owner = owner;
    for (Setting entry : owner.entries()) {
      if (keys.contains(entry.name())) {
        settings.put(entry.name(), entry);
      } else {
        String nearest = Spelling.didYouMean(entry.name(), keys);
        entry.report(
            "unknown key \"%s\" in \"%s\".%s"
                .formatted(
                    entry.name(),
                    owner.name(),
                    nearest.isEmpty()
                        ? " The keys are " + String.join(", ", keys) + "."
                        : nearest));
      }
    }
  }

  Optional<Setting> get(String key) {
    return Optional.ofNullable(settings.get(key));
  }

  Optional<Setting> require(String key) {
    if (!settings.containsKey(key)) {
      owner.report("\"" + owner.name() + "\" needs \"" + key + "\".");
    }
    return get(key);
  }

  Optional<String> text(String key) {
    return get(key).flatMap(Setting::text);
  }

  List<String> columns(String key) {
    return get(key).map(Setting::columns).orElse(List.of());
  }

  List<Setting> entries(String key) {
    return get(key).map(Setting::entries).orElse(List.of());
  }

  /** Reports each of the keys that is present; the reason continues a sentence about the key. */
  void forbid(String reason, String... keys) {
    for (String key : keys) {
      get(key).ifPresent(setting -> setting.report("\"" + key + "\" " + reason));
    }
  }
}
