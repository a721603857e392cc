package dev.refinery.cli.init;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The sources that some files call for, and the files that have no place in them. */
public final class Drafts {
  private final Path project;
  private final Consumer<String> progress;
  private final Map<Path, String> leftOut = new TreeMap<>();
  private final List<SourceDraft> sources = new ArrayList<>();

  /**
   * Reads all the files that the arguments name.
   *
   * @param project the real path of the project's folder, which need not exist
   */
  public Drafts(
      Path project,
      List<String> arguments,
      @Nullable String encoding,
      @Nullable Integer skip,
      Consumer<String> progress) {
    this.project = project;
    this.progress = progress;
    List<FileGroup> groups =
        FileGroup.of(new Sampler(encoding, skip, leftOut::put).sample(arguments));
    List<String> names = names(groups);
    for (int i = 0; i < groups.size(); i++) {
      add(groups.get(i), names.get(i), names);
    }
  }

  /** Groups that would have one name take their folders' names too, or else a number. */
  private static List<String> names(List<FileGroup> groups) {
    Multiset<String> wanted = HashMultiset.create(Lists.transform(groups, group -> name(group, 1)));
    Multiset<String> longer = HashMultiset.create(Lists.transform(groups, group -> name(group, 2)));
    Set<String> taken = new LinkedHashSet<>();
    for (FileGroup group : groups) {
      boolean folderHelps = longer.count(name(group, 2)) < wanted.count(name(group, 1));
      NameHints.unused(name(group, folderHelps ? 2 : 1), taken);
    }
    return List.copyOf(taken);
  }

  private static String name(FileGroup group, int parts) {
    List<List<String>> names =
        Lists.reverse(group.names().stream().distinct().limit(parts).toList());
    return NameHints.identifier(names.stream().flatMap(List::stream).toList(), "records");
  }

  private void add(FileGroup group, String name, List<String> names) {
    String glob = GroupGlob.of(group, project).orElse(null);
    if (glob == null) {
      group.paths().forEach(path -> leftOut.put(path, "no glob matches it. Rename it."));
      return;
    }
    try {
      SourceDraft draft =
          SourceDraft.of(
              name, group.reading(), glob, ReadSettings.files(project, glob), names, progress);
      FileScan scan = draft.scan();
      if (scan.columns().getFieldCount() > 0 && 2 * scan.rejects() <= scan.records()) {
        sources.add(draft);
      } else {
        String reason =
            scan.firstReject()
                .map(it -> "most of its source's records cannot be read, such as " + it)
                .orElse("it has no record with a value.");
        group.paths().forEach(path -> leftOut.put(path, reason));
      }
    } catch (FileScan.Unreadable e) {
      Path file = Path.of(e.file);
      leftOut.put(file, String.valueOf(e.getMessage()));
      List<Sample> others = group.samples().stream().filter(it -> !it.path().equals(file)).toList();
      if (!others.isEmpty()) {
        add(new FileGroup(others), name, names);
      }
    }
  }

  List<SourceDraft> sources() {
    return sources;
  }

  /** By file, why. */
  Map<Path, String> leftOut() {
    return leftOut;
  }
}
