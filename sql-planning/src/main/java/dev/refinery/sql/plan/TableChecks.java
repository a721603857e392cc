package dev.refinery.sql.plan;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a row of a derived table's SQL must pass: first the references that hold, then the rules.
 */
public record TableChecks(List<Link> holds, List<CompiledRule> rules) {

  public String fingerprint() {
    return Stream.concat(
            holds.stream().map(Link::toString),
            rules.stream()
                .map(
                    each ->
                        List.of(
                                each.rule().name(),
                                each.rule().onFail(),
                                each.rule().check().text(),
                                each.check().functions())
                            .toString()))
        .collect(joining());
  }
}
