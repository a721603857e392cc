package dev.refinery.k8s;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.refinery.model.RefineryException;
import dev.refinery.workspace.ProjectFiles;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The project's files as a ConfigMap, and as pods mount it. */
final class ProjectVolume {
  static final String FOLDER = "/opt/refinery/project";

  private static final String VOLUME = "project";
  private static final String LIB = "lib/";

  /** {@code kubectl apply} keeps a copy as JSON in an annotation, which holds 256 KiB. */
  private static final int JSON_BYTES_MAX = 255 << 10;

  private static final int KEY_LENGTH_MAX = 240;

  /** What every YAML parser gives back as it is. */
  private static final Pattern READABLE =
      Pattern.compile("[\\n\\t\\x20-\\x7e\\u00a0-\\u2027\\u2030-\\ud7ff]*");

  private final String name;
  private final boolean jarsInImage;
  private final SortedMap<String, String> paths = new TreeMap<>();
  private final SortedMap<String, String> texts = new TreeMap<>();
  private final SortedMap<String, String> binaries = new TreeMap<>();

  ProjectVolume(String prefix, Map<String, byte[]> files, boolean jarsInImage) {
    this.jarsInImage = jarsInImage;
    name = prefix + "-" + ProjectFiles.digest(files).toString().substring(0, 12);
    Maps.filterKeys(files, path -> !(jarsInImage && path.startsWith(LIB))).forEach(this::add);
    long bytes = jsonBytes(texts) + jsonBytes(binaries);
    if (bytes > JSON_BYTES_MAX) {
      boolean jars = paths.values().stream().anyMatch(path -> path.startsWith(LIB));
      throw RefineryException.invalid(
          "The project takes %d KiB as a ConfigMap, and kubectl applies at most %d KiB. %s"
              .formatted(
                  (bytes + 1023) >> 10,
                  JSON_BYTES_MAX >> 10,
                  jars
                      ? "Copy lib/ to %s/lib/ in the image, and set \"jars_in_image: true\" under \"kubernetes\"."
                          .formatted(FOLDER)
                      : "Shorten its SQL, or split it into two projects."));
    }
  }

  private void add(String path, byte[] content) {
    String key =
        Ascii.truncate(path.replace('/', '.').replaceAll("[^\\w.-]", "_"), KEY_LENGTH_MAX, "");
    if (paths.containsKey(key)) {
      key += "." + paths.size();
    }
    paths.put(key, path);
    String text = new String(content, UTF_8);
    if (READABLE.matcher(text).matches()) {
      texts.put(key, text);
    } else {
      binaries.put(key, Base64.getEncoder().encodeToString(content));
    }
  }

  /** At most this many. */
  private static long jsonBytes(Map<String, String> entries) {
    return entries.entrySet().stream()
        .map(entry -> "\"" + entry.getKey() + "\":\"" + entry.getValue() + "\",")
        .mapToLong(
            json ->
                json.getBytes(UTF_8).length
                    + CharMatcher.anyOf("\n\t\"\\").countIn(json)
                    + 5L * CharMatcher.anyOf("<>&").countIn(json))
        .sum();
  }

  /** It changes with the files, and so makes the operator start each job again. */
  String name() {
    return name;
  }

  ImmutableMap<String, Object> configMap(Map<String, Object> metadata) {
    ImmutableMap.Builder<String, Object> map = ImmutableMap.builder();
    map.put("apiVersion", "v1").put("kind", "ConfigMap").put("metadata", metadata);
    map.put("immutable", true).put("data", texts);
    if (!binaries.isEmpty()) {
      map.put("binaryData", binaries);
    }
    return map.buildOrThrow();
  }

  Object volume() {
    List<?> items =
        paths.entrySet().stream()
            .map(entry -> ImmutableMap.of("key", entry.getKey(), "path", entry.getValue()))
            .toList();
    return ImmutableMap.of(
        "name", VOLUME, "configMap", ImmutableMap.of("name", name, "items", items));
  }

  /** One mount of the whole folder would hide the image's jars. */
  List<?> mounts() {
    if (!jarsInImage) {
      return List.of(ImmutableMap.of("name", VOLUME, "mountPath", FOLDER, "readOnly", true));
    }
    return paths.values().stream()
        .map(path -> path.replaceFirst("/.*", ""))
        .distinct()
        .map(
            top ->
                ImmutableMap.of(
                    "name",
                    VOLUME,
                    "mountPath",
                    FOLDER + "/" + top,
                    "subPath",
                    top,
                    "readOnly",
                    true))
        .toList();
  }
}
