package dev.refinery.model.yaml;

import dev.refinery.model.Place;
import dev.refinery.model.SecretSigns;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A scalar of the project file, before its variables are filled in.
 *
 * @param keys those that lead to it from the top
 * @param type the {@code type} beside it, as a destination has one; otherwise empty
 */
public record WrittenValue(List<String> keys, Place place, String text, String type) {
  private static final List<String> LIBRARIES = List.of("kafka", "registry", "catalog", "flink");

  /** Marks where a variable was. */
  private static final String FILLED_IN = "\0";

  private static final Pattern SECRET_INSIDE =
      Pattern.compile(
          SecretSigns.OPTION
              + "\\s*=\\s*[\"']?[^\\x00\"'&;\\s]"
              + "|://[^/@:\\s]*:[^/@\\s\\x00]+@|^(?i:rediss?)://[^\\x00]+@");

  /** One {@code ${NAME}}, or {@code ${NAME:-fallback}}. */
  public record Variable(String name, @Nullable String fallback) {
    public boolean namesSecret() {
      return SecretSigns.isSecretVariable(name);
    }
  }

  public String key() {
    return keys.get(keys.size() - 1);
  }

  public List<Variable> variables() {
    return Setting.VARIABLE
        .matcher(text)
        .results()
        .map(found -> new Variable(found.group(1), found.group(2)))
        .toList();
  }

  public boolean isOneVariable() {
    return Setting.VARIABLE.matcher(text).matches();
  }

  /** The profile that it is in. */
  Optional<String> profile() {
    return keys.size() > 2 && keys.get(0).equals("profiles")
        ? Optional.of(keys.get(1))
        : Optional.empty();
  }

  /** Whether it is under this key of a profile. */
  public boolean isUnder(String section) {
    return profile().isPresent() && keys.size() > 3 && keys.get(2).equals(section);
  }

  /** Whether it says how to reach a service: a library's setting, a database or a destination. */
  public boolean isConnection() {
    return LIBRARIES.stream().anyMatch(this::isUnder)
        || (List.of("url", "user", "password", "schema", "path").contains(key())
            && keys.size() > 3
            && List.of("to", "postgres").contains(keys.get(2)));
  }

  /** Whether its key is that of a secret. */
  public boolean namesSecret() {
    return isConnection() && SecretSigns.isSecretKey(key());
  }

  /** Whether the file itself has a secret here, be it only as a variable's default. */
  public boolean spellsSecret() {
    String spelt =
        Setting.VARIABLE
            .matcher(text)
            .replaceAll(
                found ->
                    Objects.toString(found.group(2), "").isEmpty()
                        ? FILLED_IN
                        : Matcher.quoteReplacement(found.group(2)));
    return (namesSecret() && !spelt.isBlank() && !spelt.contains(FILLED_IN))
        || (isConnection() && SECRET_INSIDE.matcher(spelt).find());
  }

  /** The text can hold a secret. */
  @Override
  public String toString() {
    return place + " " + key();
  }
}
