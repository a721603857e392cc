package dev.refinery.ingest.files;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.refinery.model.Consumer;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Project;
import dev.refinery.model.ProjectSchema;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Source;
import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Finds a source's files. A wildcard never matches hidden files or what the project writes. */
public final class FileGlob {
  private final Path home;

  private final Set<Path> ownOutput = new HashSet<>();

  /** The project's name, by that of each table which a profile could export. */
  private final Map<String, String> exporters = new HashMap<>();

  public FileGlob(Path home) {
    this.home = home;
  }

  public FileGlob(Project project) {
    this(project.folder());
    ownOutput.add(project.stateFolder());
    for (Consumer consumer : project.consumers()) {
      consumer.tables().forEach(table -> exporters.put(table.name(), project.name()));
      for (DestinationSpec destination : consumer.destinations()) {
        if (destination instanceof DestinationSpec.Files export) {
          Path folder = home.resolve(export.path()).normalize();
          consumer.tables().forEach(table -> ownOutput.add(folder.resolve(table.name())));
        }
      }
    }
  }

  /**
   * The matching files in {@link NameOrder}. A folder's name stands for all files under it, but for
   * names with a leading {@code _}, which Spark and its like give to what is no data.
   */
  public List<FoundFile> find(Source source, String glob) throws IOException {
    Path base = home;
    PathMatcher matcher;
    int depth;
    boolean wholeFolder;
    try {
      Path written = Path.of(glob);
      base = written.isAbsolute() ? Path.of("/") : home;
      List<String> wild = new ArrayList<>();
      for (Path part : written) {
        if (wild.isEmpty() && isLiteral(base, part)) {
          base = base.resolve(part).normalize();
        } else {
          wild.add(part.toString());
        }
      }
      if (wild.isEmpty() && Files.isRegularFile(base)) {
        return List.of(found(base, Files.readAttributes(base, BasicFileAttributes.class)));
      }
      wholeFolder = wild.isEmpty();
      String pattern = wholeFolder ? "**" : String.join("/", wild);
      depth = pattern.contains("**") ? Integer.MAX_VALUE : Math.max(1, wild.size());
      // In Java's globs, **/ alone needs at least one folder.
      matcher = home.getFileSystem().getPathMatcher("glob:" + pattern.replace("**/", "{**/,}"));
    } catch (IllegalArgumentException e) {
      throw RefineryException.invalid(
          source.place().of("files"),
          "\"%s\" is not a valid glob. Close each [ and {, or write \\[ and \\{ for the character."
              .formatted(glob));
    }
    return walk(
        base,
        matcher,
        depth,
        path ->
            isIgnored(path) || (wholeFolder && String.valueOf(path.getFileName()).startsWith("_")));
  }

  /** What to say when {@link #find} fails. */
  public static String cannotList(Source source, IOException error) {
    return "Cannot list the files of source \"" + source.name() + "\": " + error;
  }

  private static boolean isLiteral(Path folder, Path part) {
    String text = part.toString();
    return !text.matches("(?s).*[*?].*")
        && (!text.matches("(?s).*[\\[{\\\\].*") || Files.exists(folder.resolve(part)));
  }

  private List<FoundFile> walk(Path base, PathMatcher matcher, int depth, Predicate<Path> ignored)
      throws IOException {
    List<FoundFile> files = new ArrayList<>();
    Files.walkFileTree(
        base,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        depth,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            return folder.equals(base) || !ignored.test(folder)
                ? FileVisitResult.CONTINUE
                : FileVisitResult.SKIP_SUBTREE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()
                && !ignored.test(file)
                && matcher.matches(base.relativize(file))) {
              files.add(found(file, attributes));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException error) throws IOException {
            if (error instanceof NoSuchFileException
                || error instanceof FileSystemLoopException
                || ignored.test(file)) {
              return FileVisitResult.CONTINUE;
            }
            throw error;
          }
        });
    files.sort(Comparator.comparing(FoundFile::name, new NameOrder()));
    return files;
  }

  /** Office names its lock files with a leading {@code ~$}. */
  private boolean isIgnored(Path path) {
    String name = String.valueOf(path.getFileName());
    return name.startsWith(".")
        || name.startsWith("~$")
        || name.equals(ProjectSchema.FILE)
        || ownOutput.contains(path)
        || (exporters.containsKey(name) && isExport(path, exporters.get(name)));
  }

  /** Finds the exports of a destination that the chosen profile has replaced. */
  private static boolean isExport(Path folder, String project) {
    try {
      return project.equals(
          new ObjectMapper()
              .readTree(folder.resolve("manifest.json").toFile())
              .path("project")
              .asText());
    } catch (IOException noManifestOfOurs) {
      return false;
    }
  }

  private FoundFile found(Path file, BasicFileAttributes attributes) {
    return FoundFile.of(home.relativize(file).toString(), file, attributes);
  }
}
