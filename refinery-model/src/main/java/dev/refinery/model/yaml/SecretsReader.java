package dev.refinery.model.yaml;

import dev.refinery.model.Consumer;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.PostgresInput;
import dev.refinery.model.Profile;
import dev.refinery.model.SecretSigns;
import dev.refinery.model.Secrets;
import dev.refinery.model.Source;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers a project's secrets: by the keys that hold them, and by the variables that give them. */
final class SecretsReader {
  /** What stands before a variable that is the secret part of a longer value. */
  private static final Pattern SECRET_PLACE =
      Pattern.compile("(" + SecretSigns.OPTION + "\\s*=\\s*\\\\?[\"']*|://[^/@\\s]*:)$");

  private static final int PLACE_CHARS_MAX = 200;

  private final List<String> found = new ArrayList<>();

  private SecretsReader() {}

  /** Needs the project file's text as written, where one still sees what a variable fills. */
  static Secrets read(
      String text,
      Map<String, String> environment,
      List<Source> sources,
      List<Consumer> consumers,
      Collection<Profile> profiles) {
    SecretsReader reader = new SecretsReader();
    reader.addVariables(text, environment);
    for (Source source : sources) {
      PostgresInput input = source.postgres();
      if (input != null) {
        reader.add(input.url(), input.password());
      }
    }
    consumers.forEach(consumer -> consumer.destinations().forEach(reader::add));
    profiles.stream()
        .flatMap(each -> Stream.of(each.kafka(), each.registry(), each.catalog(), each.flink()))
        .flatMap(SecretSigns::secretsIn)
        .forEach(reader.found::add);
    return new Secrets(reader.found);
  }

  private void addVariables(String text, Map<String, String> environment) {
    Matcher variable = Setting.VARIABLE.matcher(text);
    while (variable.find()) {
      String value = environment.get(variable.group(1));
      if (value != null) {
        String before =
            text.substring(Math.max(0, variable.start() - PLACE_CHARS_MAX), variable.start());
        boolean secret =
            SecretSigns.isSecretVariable(variable.group(1))
                // A port stands after a colon too, but not before an at sign.
                || (SECRET_PLACE.matcher(before).find()
                    && (!before.endsWith(":") || text.startsWith("@", variable.end())));
        add(value, secret ? value : null);
      }
    }
  }

  private void add(DestinationSpec destination) {
    if (destination instanceof DestinationSpec.Jdbc jdbc) {
      add(jdbc.url(), jdbc.password());
    } else if (destination instanceof DestinationSpec.Redis redis) {
      add(null, redis.password());
    }
  }

  private void add(@Nullable String url, @Nullable String password) {
    Stream.ofNullable(url).flatMap(SecretSigns::secretsIn).forEach(found::add);
    Stream.ofNullable(password).forEach(found::add);
  }
}
