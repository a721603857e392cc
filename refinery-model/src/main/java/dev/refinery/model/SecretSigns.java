package dev.refinery.model;

import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What gives a secret away: its key, its variable's name, or its place in a longer value. Hiding
 * goes by what may be a secret. Refusing a project goes by what surely is one.
 */
public final class SecretSigns {
  /** A pattern for the words that hint at a secret, wherever they stand. */
  public static final String WORDS =
      "pas+w|pwd|secret|token|credential|jaas|authorization|user\\.info";

  /** A pattern for the name of an option, in a URL or a JAAS line, whose value is a secret. */
  public static final String OPTION = "(?i:password|secret|token)";

  private static final String ACCESS_KEY = "(?:[.-]|api)key$|account\\.key\\.";
  private static final Pattern POSSIBLE_KEY =
      Pattern.compile("(?i)" + WORDS + "|^key$|" + ACCESS_KEY);
  private static final Pattern SURE_KEY =
      Pattern.compile("(?i)(?:" + OPTION + "|credential|authorization|user\\.info)$|" + ACCESS_KEY);
  private static final Pattern SURE_VARIABLE =
      Pattern.compile(
          "(?i)(?:"
              + OPTION
              + "|PASSWD|PASSPHRASE|(?:^|_)PASS|_PWD?|CREDENTIALS?|(?:API|SECRET|PRIVATE)_?KEY)(?:_?\\d+)?$");

  /** An address with nothing but host and path is no secret, and helps in a message. */
  private static final Pattern ADDRESS_WITH_EXTRAS = Pattern.compile("(?s)\\s*\\w+:.*[@?;].*");

  private static final List<Pattern> PARTS =
      Stream.of(
              OPTION + "\\s*=\\s*\"((?:[^\"\\\\]++|\\\\.)++)\"",
              OPTION + "\\s*=\\s*'((?:[^'\\\\]++|\\\\.)++)'",
              OPTION + "=([^&;\\s\"'][^&;\\s]*)",
              "://[^/@:\\s]*:(\\S+)@",
              "(?i)^(?:bearer|basic) +(\\S+)")
          .map(Pattern::compile)
          .toList();

  private SecretSigns() {}

  public static boolean mayBeSecretKey(String key) {
    return POSSIBLE_KEY.matcher(key).find();
  }

  public static boolean isSecretKey(String key) {
    return SURE_KEY.matcher(key).find();
  }

  public static boolean isSecretVariable(String name) {
    return SURE_VARIABLE.matcher(name).find();
  }

  /** The values of a library's settings that may be secrets, and the secrets inside any value. */
  public static Stream<String> secretsIn(Map<String, String> settings) {
    return settings.entrySet().stream()
        .flatMap(
            setting -> {
              String value = setting.getValue();
              boolean whole =
                  mayBeSecretKey(setting.getKey()) || ADDRESS_WITH_EXTRAS.matcher(value).matches();
              return Stream.concat(whole ? Stream.of(value) : Stream.empty(), secretsIn(value));
            });
  }

  /** Those that a longer value holds: in a JAAS line, in a URL's options and before its host. */
  public static Stream<String> secretsIn(String value) {
    Stream<MatchResult> found = PARTS.stream().flatMap(part -> part.matcher(value).results());
    return found.map(part -> part.group(1));
  }
}
