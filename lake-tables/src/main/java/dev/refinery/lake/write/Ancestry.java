package dev.refinery.lake.write;

import dev.refinery.lake.Offsets;
import dev.refinery.lake.TableName;
import java.io.Serializable;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a table is made from, at any depth.
 *
 * @param sources those whose offsets its snapshots are stamped with
 * @param tables those of its own job, whose failures pause it
 * @param siblings for any table of a source, all but its raw one: they pause together, and are
 *     committed one after another
 */
public record Ancestry(Set<String> sources, Set<TableName> tables, Set<TableName> siblings)
    implements Serializable {
  public static final Ancestry NONE = new Ancestry(Set.of(), Set.of());

  public Ancestry {
    sources = Set.copyOf(sources);
    tables = Set.copyOf(tables);
    siblings = Set.copyOf(siblings);
  }

  public Ancestry(Set<String> sources, Set<TableName> tables) {
    this(sources, tables, Set.of());
  }

  public static Ancestry ofSource(String source) {
    return new Ancestry(Set.of(source), Set.of());
  }

  public static Ancestry of(Collection<Ancestry> parts) {
    return new Ancestry(
        parts.stream().flatMap(part -> part.sources.stream()).collect(Collectors.toSet()),
        parts.stream().flatMap(part -> part.tables.stream()).collect(Collectors.toSet()));
  }

  public Offsets among(Offsets all) {
    return new Offsets(
        all.partitions().stream().filter(at -> sources.contains(at.source())).toList());
  }
}
