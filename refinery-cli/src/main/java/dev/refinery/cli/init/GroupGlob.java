package dev.refinery.cli.init;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.Streams;
import dev.refinery.ingest.files.SourceFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a glob that matches just a group's files today, and their next deliveries if it can. */
final class GroupGlob {
  /** Data that is farther from the project than this does not move with it. */
  private static final int STEPS_UP_MAX = 2;

  private static final Pattern SPECIAL = Pattern.compile("[*?\\[\\]{}\\\\,]");

  private GroupGlob() {}

  /** Empty if no glob can tell the files from their neighbours. */
  static Optional<String> of(FileGroup group, Path project) {
    Path folder = group.folder();
    Path relative = project.relativize(folder);
    boolean near =
        Streams.stream(relative).filter(part -> part.toString().equals("..")).count()
            <= STEPS_UP_MAX;
    String base = base(near ? relative : folder);
    List<Path> files = group.paths().stream().map(folder::relativize).toList();
    Set<Path> wanted = Set.copyOf(group.paths());
    return Stream.<Supplier<String>>of(
            () -> hasOwnFolder(folder, files) ? "*" + suffixes(files) : general(files),
            () -> general(files),
            () -> anyOf(files.stream().map(file -> each(file, GroupGlob::numbered))),
            () -> anyOf(files.stream().map(file -> each(file, name -> escape(name.stem())))))
        .map(glob -> base + glob.get())
        .filter(
            glob ->
                ReadSettings.files(project, glob).stream()
                    .map(SourceFile::path)
                    .collect(Collectors.toSet())
                    .equals(wanted))
        .findFirst();
  }

  /** A folder that exists is taken as it is written, up to the first that looks like more. */
  private static String base(Path folder) {
    StringBuilder text = new StringBuilder(folder.isAbsolute() ? "/" : "");
    boolean literal = true;
    for (Path each : folder) {
      String part = each.toString();
      literal &= YamlText.canBeValue(part) && CharMatcher.anyOf("*?").matchesNoneOf(part);
      text.append(part.isEmpty() ? "" : (literal ? part : escape(part)) + "/");
    }
    return text.toString();
  }

  /** In a folder that is named after the files, the next one belongs whatever it is called. */
  private static boolean hasOwnFolder(Path folder, List<Path> files) {
    String name = Objects.toString(folder.getFileName(), "/").toLowerCase(Locale.ROOT);
    return files.stream()
        .allMatch(
            file ->
                file.getNameCount() == 1
                    && file.toString().toLowerCase(Locale.ROOT).startsWith(name));
  }

  private static String suffixes(List<Path> files) {
    return anyOf(files.stream().map(file -> FileName.ofFile(file).suffix()));
  }

  private static String general(List<Path> files) {
    StringBuilder glob = new StringBuilder();
    if (files.stream().map(Path::getNameCount).distinct().count() > 1) {
      glob.append("**/");
    } else {
      for (int i = 0; i < files.get(0).getNameCount() - 1; i++) {
        int level = i;
        glob.append(general(files.stream().map(file -> FileName.ofFolder(file.getName(level)))))
            .append('/');
      }
    }
    return glob + general(files.stream().map(FileName::ofFile)) + suffixes(files);
  }

  private static String general(Stream<FileName> names) {
    List<List<String>> patterns = names.map(FileName::pattern).distinct().toList();
    if (patterns.size() == 1) {
      return patterns.get(0).stream().map(GroupGlob::escape).collect(joining("*"));
    }
    String start =
        patterns.stream().map(it -> it.get(0)).reduce(Strings::commonPrefix).orElseThrow();
    boolean wholeWord = patterns.stream().anyMatch(it -> it.get(0).equals(start));
    return escape(wholeWord ? start : start.replaceFirst("[\\p{L}\\p{N}]+$", "")) + "*";
  }

  private static String each(Path file, Function<FileName, String> stem) {
    StringBuilder glob = new StringBuilder();
    for (int i = 0; i < file.getNameCount() - 1; i++) {
      glob.append(stem.apply(FileName.ofFolder(file.getName(i)))).append('/');
    }
    FileName name = FileName.ofFile(file);
    return glob + stem.apply(name) + name.suffix();
  }

  private static String numbered(FileName name) {
    List<String> pattern = name.pattern();
    List<String> serials = name.serials();
    StringBuilder glob = new StringBuilder(escape(pattern.get(0)));
    for (int i = 0; i < serials.size(); i++) {
      glob.append(Character.isDigit(serials.get(i).charAt(0)) ? "[0-9]*" : "*")
          .append(escape(pattern.get(i + 1)));
    }
    return glob.toString();
  }

  private static String anyOf(Stream<String> globs) {
    List<String> distinct = globs.distinct().sorted().toList();
    return distinct.size() == 1 ? distinct.get(0) : "{" + String.join(",", distinct) + "}";
  }

  /** In brackets, a dollar sign cannot start a variable of the project file. */
  private static String escape(String text) {
    return SPECIAL.matcher(text).replaceAll("\\\\$0").replace("$", "[$]");
  }
}
