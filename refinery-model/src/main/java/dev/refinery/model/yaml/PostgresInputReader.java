package dev.refinery.model.yaml;

import dev.refinery.model.PostgresInput;
import dev.refinery.model.Problems;
import dev.refinery.model.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a source's {@code postgres}. */
final class PostgresInputReader {
  /** A slot is dropped before each snapshot, so it must never be another program's. */
  private static final String SLOT_PREFIX = "refinery_";

  private static final Pattern SLOT = Pattern.compile(SLOT_PREFIX + "[a-z0-9_]{1,54}");
  private static final int SLOT_CHARS_KEPT = 54;

  private PostgresInputReader() {}

  static PostgresInput read(Setting setting, String project, String source) {
    Section postgres = setting.section("url", "user", "password", "table", "slot");
    Optional<String> url = postgres.require("url").flatMap(Setting::text);
    if (url.filter(text -> !text.startsWith("jdbc:postgresql:")).isPresent()) {
      postgres.forbid("must have the form jdbc:postgresql://host/database.", "url");
    } else if (url.filter(text -> text.split("\\?", 2)[0].contains("@")).isPresent()) {
      postgres.forbid(
          "cannot have user:password@ before the host. Set \"user\" and \"password\".", "url");
    }
    return new PostgresInput(
        url.orElse(""),
        postgres.text("user").orElse(null),
        postgres.get("password").flatMap(Setting::anyText).orElse(null),
        postgres.require("table").flatMap(Setting::text).orElse(""),
        postgres.get("slot").flatMap(PostgresInputReader::slot).orElse(slot(project, source)));
  }

  /** Two captures with one slot would each drop what the other reads. */
  static void requireOwnSlots(List<Source> sources, Problems problems) {
    Map<List<String>, String> owners = new HashMap<>();
    for (Source source : sources) {
      PostgresInput input = source.postgres();
      String owner =
          input == null
              ? null
              : owners.putIfAbsent(List.of(input.url(), input.slot()), source.name());
      if (owner != null) {
        problems.add(
            source.place(),
            "source \"%s\" has the same \"slot\" as \"%s\". Give each its own."
                .formatted(source.name(), owner));
      }
    }
  }

  private static Optional<String> slot(Setting setting) {
    return setting.parsed(
        SLOT_PREFIX + " and then up to 54 small letters, digits and _",
        text -> Optional.of(text).filter(SLOT.asMatchPredicate()));
  }

  /** PostgreSQL would cut a long name, and two sources could then share it. */
  private static String slot(String project, String source) {
    String name = (SLOT_PREFIX + project + "_" + source).toLowerCase(Locale.ROOT);
    return name.length() <= SLOT_PREFIX.length() + SLOT_CHARS_KEPT
        ? name
        : "%s_%08x".formatted(name.substring(0, SLOT_CHARS_KEPT), name.hashCode());
  }
}
