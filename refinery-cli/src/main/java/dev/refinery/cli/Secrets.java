package dev.refinery.cli;

import static java.util.stream.Collectors.joining;

import dev.refinery.model.Profile;
import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Hides a profile's secrets, which libraries repeat in their errors. */
record Secrets(Pattern pattern) {
  static final String MASK = "<hidden>";

  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i)password|secret|token|credential|jaas|authorization|user\\.info|(^|[.-])(ur[il]|key)$");

  /** Hiding a shorter value would garble ordinary words. */
  private static final int SHORTEST = 4;

  static Secrets of(Profile profile) {
    Stream<String> values =
        Stream.of(profile.kafka(), profile.registry(), profile.catalog(), profile.flink())
            .flatMap(settings -> settings.entrySet().stream())
            .filter(setting -> SECRET_KEY.matcher(setting.getKey()).find())
            // A token read from a file may end in a line break, which a message then leaves out.
            .map(setting -> setting.getValue().strip())
            .filter(value -> value.length() >= SHORTEST)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .map(Pattern::quote);
    // A library may show only part of an address.
    Stream<String> inAddresses =
        Stream.of("(?<=(?i:password)=)[^&;\\s]+", "(?<=://)[^/@\\s]+:[^/@\\s]+(?=@)");
    return new Secrets(Pattern.compile(Stream.concat(values, inAddresses).collect(joining("|"))));
  }

  String hideIn(String text) {
    return pattern.matcher(text).replaceAll(MASK);
  }
}
