package dev.refinery.model.yaml;

import dev.refinery.model.Place;
import dev.refinery.model.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A mapping of the project file with a fixed set of keys. */
final class Section {
  private final Setting owner;
  private final Map<String, Setting> settings = new HashMap<>();

  /** {@code elsewhere} has, for keys that belong in another place, a sentence that says where. */
  Section(Setting owner, List<String> keys, Map<String, String> elsewhere) {
    this.owner = owner;
    for (Setting entry : owner.entries()) {
      if (keys.contains(entry.name())) {
        settings.put(entry.name(), entry);
      } else if (elsewhere.containsKey(entry.name())) {
        entry.reportKey(elsewhere.get(entry.name()));
      } else {
        Optional<String> meant = Spelling.near(entry.name(), keys).stream().findFirst();
        // Read as the key that it is near, it causes no false problems elsewhere.
        meant.ifPresent(key -> settings.putIfAbsent(key, entry.takenFor(key)));
        String nearest = Spelling.offer(meant);
        entry.reportKey(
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

  /** Its owner's place, which knows where these keys and the names in their values are. */
  Place place(String... keys) {
    Map<String, Place> parts = new HashMap<>();
    for (String key : keys) {
      get(key).ifPresent(setting -> parts.put(key, setting.placeWithNames()));
    }
    return owner.place().with(parts);
  }

  /** Whether all that stands under these keys could be read. */
  boolean isSound(String... keys) {
    return Stream.of(keys).flatMap(key -> get(key).stream()).allMatch(Setting::isSound);
  }

  /** Reports each of the keys that is present; the reason continues a sentence about the key. */
  void forbid(String reason, String... keys) {
    for (String key : keys) {
      get(key).ifPresent(setting -> setting.report("\"" + key + "\" " + reason));
    }
  }
}
