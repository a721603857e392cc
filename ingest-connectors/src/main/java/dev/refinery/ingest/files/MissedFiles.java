package dev.refinery.ingest.files;

import static java.util.stream.Collectors.joining;

import dev.refinery.ingest.formats.DiskFile;
import dev.refinery.model.Advice;
import dev.refinery.model.AdviceCode;
import dev.refinery.model.FileInput;
import dev.refinery.model.Place;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the paths that match no file, or that pass over files such as x.CSV and x.csv.gz. */
public final class MissedFiles {
  /** A glob up to its extension, with a wildcard in the file's name, and then that extension. */
  private static final Pattern WITH_EXTENSION =
      Pattern.compile("(.*[*?][^/]*?)\\.(\\p{Alnum}+)(?:\\.gz)?");

  private static final List<Set<String>> RELATED_EXTENSIONS =
      List.of(DiskFile.JSON_EXTENSIONS, Set.of("csv", "tsv"));

  private static final String COMPRESSED =
      Stream.of(
              "gz", "gzip", "zst", "zstd", "bz2", "zip", "xz", "lz4", "lzma", "lzo", "snappy", "sz",
              "br", "deflate", "7z", "z")
          .map(suffix -> "." + anyCase(suffix))
          .collect(joining(",", "{", "}"));

  private final Project project;
  private final FileGlob glob;

  public MissedFiles(Project project) {
    this.project = project;
    glob = new FileGlob(project);
  }

  /** That on this source's path. A file that another source takes is not missed. */
  public Optional<Advice> advice(Source source) {
    FileInput input = source.files();
    if (input == null) {
      return Optional.empty();
    }
    try {
      List<String> matched = names(source, input.path());
      Set<String> missed = new TreeSet<>(new NameOrder());
      missed.addAll(lookalikes(source, input.path()));
      missed.addAll(compressed(source, input.path()));
      matched.forEach(missed::remove);
      for (Source other : project.sources()) {
        FileInput theirs = other.files();
        if (theirs != null && !missed.isEmpty()) {
          names(other, theirs.path()).forEach(missed::remove);
        }
      }
      Place place = source.place().of("files");
      String path = "%s, the path of %s".formatted(input.path(), source.name());
      if (!missed.isEmpty()) {
        return Optional.of(
            AdviceCode.MISSED_FILES
                .of(
                    "%s, leaves out %s%s. To land such files too, rename them, or widen the path, as in *.{csv,CSV,csv.gz}. Unpack any that is compressed, unless with gzip."
                        .formatted(
                            path,
                            missed.iterator().next(),
                            missed.size() == 1 ? "" : " and " + (missed.size() - 1) + " more"))
                .at(place));
      }
      return matched.isEmpty()
          ? Optional.of(AdviceCode.NO_FILES.of("no file matches " + path + ".").at(place))
          : Optional.empty();
    } catch (IOException landingReportsIt) {
      return Optional.empty();
    }
  }

  /** Those that would match without their suffix of compression. */
  private List<String> compressed(Source source, String path) throws IOException {
    Path literal = project.folder().resolve(path);
    if (Files.isDirectory(literal)) {
      return List.of();
    }
    // A name that exists is no glob, whatever signs it has.
    String stem = Files.exists(literal) ? path.replaceAll("[\\[{\\\\](?=[^/]*$)", "\\\\$0") : path;
    return names(source, stem.replaceFirst("\\.gz$", "") + COMPRESSED);
  }

  /**
   * Those that would match in any letter case, with any signs between words or a related extension,
   * zipped or not.
   */
  private List<String> lookalikes(Source source, String path) throws IOException {
    Matcher parts = WITH_EXTENSION.matcher(path);
    if (!parts.matches()) {
      return List.of();
    }
    String own = parts.group(2).toLowerCase(Locale.ROOT);
    String extensions =
        RELATED_EXTENSIONS.stream()
            .filter(related -> related.contains(own))
            .findFirst()
            .orElse(Set.of(own))
            .stream()
            .map(MissedFiles::anyCase)
            .collect(joining(",", "{", "}"));
    return names(source, loosened(parts.group(1)) + "." + extensions + "{,.gz,.GZ}");
  }

  /** Leaves alone the folders, and a name with more of a glob in it than wildcards. */
  private static String loosened(String path) {
    int start = path.lastIndexOf('/') + 1;
    String name = path.substring(start);
    return !name.matches("[A-Za-z0-9 _*?-]*") || path.contains("{")
        ? path
        : path.substring(0, start) + anyCase(name).replaceAll("[ _-]", "[ _-]");
  }

  private static String anyCase(String text) {
    return text.chars()
        .mapToObj(Character::toString)
        .map(
            c ->
                c.matches("[A-Za-z]")
                    ? "[" + c.toLowerCase(Locale.ROOT) + c.toUpperCase(Locale.ROOT) + "]"
                    : c)
        .collect(joining());
  }

  private List<String> names(Source source, String path) throws IOException {
    return glob.find(source, path).stream().map(FoundFile::name).toList();
  }
}
