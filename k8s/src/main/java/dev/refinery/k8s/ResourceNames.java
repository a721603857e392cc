package dev.refinery.k8s;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import java.util.List;

/** Names that Kubernetes and the operator take, for any names that a project may have. */
final class ResourceNames {
  /** The operator's limit, which leaves room for what Flink appends. */
  private static final int LENGTH_MAX = 45;

  private static final int HASH_LENGTH = 8;

  private ResourceNames() {}

  /** The parts with hyphens between them, and a hash where that alone could be another's name. */
  static String of(String... parts) {
    String joined = String.join("-", parts);
    // Flink calls the Service of a deployment NAME-rest.
    if (List.of(parts).stream().allMatch(part -> part.matches("[a-z0-9]+"))
        && joined.length() <= LENGTH_MAX
        && !joined.endsWith("-rest")) {
      return joined;
    }
    String readable = Ascii.toLowerCase(joined).replaceAll("[^a-z0-9]+", "-");
    String hash = Hashing.sha256().hashString(String.join("\0", parts), UTF_8).toString();
    return CharMatcher.is('-').trimFrom(Ascii.truncate(readable, LENGTH_MAX - HASH_LENGTH - 1, ""))
        + "-"
        + hash.substring(0, HASH_LENGTH);
  }
}
