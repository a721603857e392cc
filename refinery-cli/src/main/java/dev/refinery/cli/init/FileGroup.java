package dev.refinery.cli.init;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Files that make one source: they are read alike, and their places, names and columns agree. */
record FileGroup(List<Sample> samples) {
  /** More kinds of documents than this, side by side, are one collection rather than tables. */
  private static final int DOCUMENT_KINDS_MAX = 10;

  private static final double RELATED = 0.5;
  private static final double ALIKE = 0.8;

  /** Fewer columns than this, such as id and name, can be the same by chance. */
  private static final int TELLING_COLUMNS = 4;

  /** Files without records come last, and so join the group that their names suggest. */
  static List<FileGroup> of(List<Sample> samples) {
    List<FileGroup> groups = new ArrayList<>();
    for (Sample sample :
        samples.stream().sorted(Comparator.comparing(it -> it.records() == 0)).toList()) {
      FileGroup home =
          groups.stream().filter(group -> group.takes(sample)).findFirst().orElse(null);
      if (home == null) {
        home = new FileGroup(new ArrayList<>());
        groups.add(home);
      }
      home.samples.add(sample);
    }
    return withCollections(groups);
  }

  private static List<FileGroup> withCollections(List<FileGroup> groups) {
    ListMultimap<Object, FileGroup> neighbours = LinkedListMultimap.create();
    for (FileGroup group : groups) {
      Sample first = group.samples.get(0);
      boolean documents = group.samples.stream().allMatch(Sample::isDocument);
      neighbours.put(
          documents ? Arrays.asList(first.reading(), first.folder().getParent()) : first.path(),
          group);
    }
    List<FileGroup> merged = new ArrayList<>();
    for (Collection<FileGroup> kinds : neighbours.asMap().values()) {
      if (kinds.size() > DOCUMENT_KINDS_MAX) {
        merged.add(new FileGroup(kinds.stream().flatMap(it -> it.samples.stream()).toList()));
      } else {
        merged.addAll(kinds);
      }
    }
    return merged;
  }

  /** Columns drift from one delivery to the next, so the latest file speaks for the group too. */
  private boolean takes(Sample sample) {
    return belongTogether(samples.get(0), sample)
        || belongTogether(samples.get(samples.size() - 1), sample);
  }

  private static boolean belongTogether(Sample a, Sample b) {
    if (!a.reading().goesWith(b.reading()) || (a.records() == 0 && b.records() > 0)) {
      return false;
    }
    int shared = Sets.intersection(a.columns(), b.columns()).size();
    double likeness = shared / Math.max(1.0, Sets.union(a.columns(), b.columns()).size());
    boolean related =
        likeness >= RELATED || shared == Math.min(a.columns().size(), b.columns().size());
    if (!related) {
      return false;
    }
    List<String> words = a.name().words();
    List<String> others = b.name().words();
    if (!pattern(a.folder()).equals(pattern(b.folder()))) {
      return likeness >= ALIKE && !words.isEmpty() && words.equals(others);
    } else if (words.equals(others) || (a.isDocument() && b.isDocument() && likeness >= ALIKE)) {
      return true;
    }
    boolean sameStart = words.isEmpty() || others.isEmpty() || words.get(0).equals(others.get(0));
    return likeness >= ALIKE && (shared >= TELLING_COLUMNS || sameStart);
  }

  private static List<List<String>> pattern(Path folder) {
    return Streams.stream(folder).map(part -> FileName.ofFolder(part).pattern()).toList();
  }

  ReadSettings reading() {
    return Collections.max(
        Lists.transform(samples, Sample::reading),
        Comparator.comparing(it -> it.databaseKey().size()));
  }

  List<Path> paths() {
    return samples.stream().map(Sample::path).toList();
  }

  /** The deepest folder that has all its files. */
  Path folder() {
    Path folder = samples.get(0).folder();
    for (Sample sample : samples) {
      while (!sample.path().startsWith(folder)) {
        folder = requireNonNull(folder.getParent());
      }
    }
    return folder;
  }

  /** Words for its source's name: those that its files' names start with, then its folders'. */
  List<List<String>> names() {
    List<String> common = samples.get(0).name().words();
    for (Sample sample : samples) {
      List<String> words = sample.name().words();
      int length = 0;
      while (length < Math.min(common.size(), words.size())
          && common.get(length).equals(words.get(length))) {
        length++;
      }
      common = common.subList(0, length);
    }
    List<List<String>> names = new ArrayList<>(List.of(common));
    Lists.reverse(ImmutableList.copyOf(folder())).stream()
        .limit(3)
        .forEach(part -> names.add(FileName.ofFolder(part).words()));
    names.removeIf(words -> NameHints.identifier(words, "").isEmpty());
    return names;
  }
}
