package dev.refinery.tpc;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/** The queries of a benchmark, and data on which they give rows. */
enum Benchmark {
  H(22, 22),
  DS(99, 90);

  /** The profile {@code slow} unpacks the texts here. */
  private static final Path TEXTS = Path.of("target", "tpc");

  final int queries;
  final int queriesWithRowsMin;

  Benchmark(int queries, int queriesWithRowsMin) {
    this.queries = queries;
    this.queriesWithRowsMin = queriesWithRowsMin;
  }

  /** Named as {@code h1} or {@code ds14a}. */
  List<Query> queries() throws IOException {
    String prefix = name().toLowerCase(Locale.ROOT);
    Path folder = TEXTS.resolve("tpc" + prefix);
    List<Query> all = new ArrayList<>();
    for (int number = 1; number <= queries; number++) {
      for (String part :
          Files.exists(folder.resolve("q" + number + "a.sql")) ? List.of("a", "b") : List.of("")) {
        all.add(
            Query.ofSpark(
                prefix + number + part,
                Files.readString(folder.resolve("q" + number + part + ".sql"))));
      }
    }
    return all;
  }

  /** The same whichever queries are run. */
  List<Source> sources(Random random) throws IOException {
    List<Source> sources = this == H ? TpchData.generate() : TpcdsData.generate(random);
    List<Filters> filters =
        Stream.concat(
                queries().stream().map(Query::text),
                (this == H ? TpchData.HINTS : TpcdsData.HINTS).stream())
            .map(Filters::new)
            .toList();
    sources.forEach(source -> Filters.satisfy(filters, source, random));
    return sources;
  }
}
