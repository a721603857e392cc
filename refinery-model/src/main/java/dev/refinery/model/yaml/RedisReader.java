package dev.refinery.model.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.refinery.model.DestinationSpec;
import java.net.URLDecoder;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code {type: redis}}. No message shows the URL, which can hold a password. */
final class RedisReader {
  private static final int DEFAULT_PORT = 6379;

  /** Unlike {@code java.net.URI}, this takes _ in a host's name and any character in a password. */
  private static final Pattern URL =
      Pattern.compile(
          "redis(?<tls>s)?://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
              + "(?:(?<host>[\\w.-]+)|\\[(?<ipv6>[0-9a-f:.]+)])"
              + "(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,5})?)?",
          Pattern.CASE_INSENSITIVE);

  private RedisReader() {}

  static Optional<DestinationSpec> read(Setting item) {
    Optional<Setting> url = item.section("type", "url").require("url");
    Optional<Matcher> parts = url.flatMap(Setting::text).map(text -> URL.matcher(text.strip()));
    if (parts.isPresent() && !parts.get().matches()) {
      url.orElseThrow()
          .report("\"url\" must have the form redis://[user:password@]host[:port][/database].");
      return Optional.empty();
    }
    return parts.map(RedisReader::address);
  }

  private static DestinationSpec address(Matcher url) {
    return new DestinationSpec.Redis(
        Objects.requireNonNullElse(url.group("host"), url.group("ipv6")),
        url.group("port") == null ? DEFAULT_PORT : Integer.parseInt(url.group("port")),
        url.group("database") == null ? 0 : Integer.parseInt(url.group("database")),
        url.group("tls") != null,
        decoded(url.group("user")),
        decoded(url.group("password")));
  }

  /** A plus, and a percent sign that starts no escape, stand for themselves. */
  private static @Nullable String decoded(@Nullable String text) {
    return text == null || text.isEmpty()
        ? null
        : URLDecoder.decode(
            text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }
}
