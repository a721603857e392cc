package dev.refinery.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hides passwords, keys and tokens, which libraries repeat in their errors. */
public final class Secrets {
  public static final String MASK = "<hidden>";

  /** Hidden whatever they hold, as a library may show a piece of what it could not parse. */
  private static final List<String> PLACES =
      List.of(
          "(?<=(?i:password)=)[^&;\\s]+",
          "(?<=://)[^/@\\s]*:[^/@\\s]+(?=@)",
          "(?<=')[^'\\n]+(?=' in JAAS config)");

  /** Hiding a shorter value would garble ordinary words. */
  public static final int SHORTEST = 4;

  public static final Secrets NONE = new Secrets(List.of());

  private final Pattern pattern;

  public Secrets(Collection<String> values) {
    Stream<String> texts =
        values.stream()
            // A token read from a file may end in a line break, which a message then leaves out.
            .map(String::strip)
            .filter(value -> !value.matches("(?i)true|false"))
            .flatMap(Secrets::spellings)
            .filter(value -> value.length() >= SHORTEST)
            .distinct()
            .sorted(
                Comparator.comparingInt(String::length)
                    .reversed()
                    .thenComparing(Comparator.naturalOrder()))
            .map(Pattern::quote);
    pattern = Pattern.compile(Stream.concat(texts, PLACES.stream()).collect(joining("|")));
  }

  /** Those in a library's settings. {@link Project#secrets} has all of a project's. */
  public static Secrets in(Map<String, String> settings) {
    return new Secrets(SecretSigns.secretsIn(settings).toList());
  }

  /** As it is, and with or without the escapes of a URL and of a quoted string. */
  private static Stream<String> spellings(String value) {
    return Stream.of(
        value,
        URLEncoder.encode(value, UTF_8),
        URLDecoder.decode(value.replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8),
        quoted(value),
        value.replaceAll("\\\\(.)", "$1"));
  }

  /** As it is written between double quotes. */
  public static String quoted(String value) {
    return value.replace("\\", "\\\\").replace("\"", "\\\"");
  }

  /** Matches what is to be hidden. */
  public Pattern pattern() {
    return pattern;
  }

  public String hideIn(String text) {
    return pattern.matcher(text).replaceAll(MASK);
  }

  /**
   * Returns the failure itself if it shows no secret, and otherwise a copy of another type. This is
   * for failures that reach logs which are not ours to filter, such as a cluster's.
   */
  public Throwable hideIn(Throwable failure) {
    return shows(failure, identitySet()) ? masked(failure, identitySet()) : failure;
  }

  /** Opens a client, and hides secrets in its failure. */
  public <T> T guard(Supplier<T> opening) {
    try {
      return opening.get();
    } catch (RuntimeException e) {
      throw (RuntimeException) hideIn(e);
    }
  }

  private boolean shows(@Nullable Throwable failure, Set<Throwable> seen) {
    return failure != null
        && seen.add(failure)
        && (pattern.matcher(Objects.toString(failure.getMessage(), "")).find()
            || shows(failure.getCause(), seen)
            || Stream.of(failure.getSuppressed()).anyMatch(other -> shows(other, seen)));
  }

  private RuntimeException masked(Throwable failure, Set<Throwable> seen) {
    Throwable cause = failure.getCause();
    RuntimeException copy =
        new RuntimeException(
            hideIn(Objects.toString(failure.getMessage(), failure.getClass().getName())),
            cause != null && seen.add(cause) ? masked(cause, seen) : null);
    copy.setStackTrace(failure.getStackTrace());
    return copy;
  }

  private static Set<Throwable> identitySet() {
    return Collections.newSetFromMap(new IdentityHashMap<>());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Secrets secrets && pattern.pattern().equals(secrets.pattern.pattern());
  }

  @Override
  public int hashCode() {
    return pattern.pattern().hashCode();
  }

  @Override
  public String toString() {
    return "Secrets";
  }
}
