package dev.refinery.ingest.files;

import static java.util.stream.Collectors.joining;

import dev.refinery.ingest.formats.DiskFile;
import dev.refinery.model.FileInput;
import dev.refinery.model.Project;
import dev.refinery.model.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the paths that match no file, or that pass over files such as x.CSV and x.csv.gz. */
public final class MissedFiles {
  /** A glob up to its extension, with a wildcard in the file's name, and then that extension. */
  private static final Pattern WITH_EXTENSION =
      Pattern.compile("(.*[*?][^/]*?)\\.(\\p{Alnum}+)(?:\\.gz)?");

  private static final List<Set<String>> RELATED_EXTENSIONS =
      List.of(DiskFile.JSON_EXTENSIONS, Set.of("csv", "tsv"));

  private final Project project;
  private final FileGlob glob;

  public MissedFiles(Project project) {
    this.project = project;
    glob = new FileGlob(project);
  }

  /**
   * What to tell the user of this source's path. A file that another source takes is not missed.
   */
  public Optional<String> remark(Source source) {
    FileInput input = source.files();
    if (input == null) {
      return Optional.empty();
    }
    try {
      List<String> matched = names(source, input.path());
      List<String> missed = new ArrayList<>(lookalikes(source, input.path()));
      missed.removeAll(new HashSet<>(matched));
      for (Source other : project.sources()) {
        FileInput theirs = other.files();
        if (theirs != null && !missed.isEmpty()) {
          missed.removeAll(new HashSet<>(names(other, theirs.path())));
        }
      }
      String path = "%s, the path of %s".formatted(input.path(), source.name());
      if (!missed.isEmpty()) {
        return Optional.of(
            "%s, leaves out %s%s. To land such files too, rename them, or widen the path, as in *.{csv,CSV,csv.gz}."
                .formatted(
                    path,
                    missed.get(0),
                    missed.size() == 1 ? "" : " and " + (missed.size() - 1) + " more"));
      }
      return matched.isEmpty() ? Optional.of("no file matches " + path + ".") : Optional.empty();
    } catch (IOException landingReportsIt) {
      return Optional.empty();
    }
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
