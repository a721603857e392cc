package dev.refinery.model.yaml;

import dev.refinery.model.Reference;
import dev.refinery.model.Rule;
import dev.refinery.model.Rule.OnFail;
import java.util.List;
import java.util.Optional;

/** Reads {@code expect} and {@code references}, which sources and tables share. */
final class IntegrityReader {
  private IntegrityReader() {}

  static List<Rule> rules(Section owner) {
    return owner.entries("expect").stream().flatMap(entry -> rule(entry).stream()).toList();
  }

  private static Optional<Rule> rule(Setting entry) {
    if (!entry.isMapping()) {
      return entry.sql().map(check -> new Rule(entry.name(), check, OnFail.REJECT));
    }
    Section rule = entry.section("check", "on_fail");
    OnFail onFail =
        rule.get("on_fail").flatMap(value -> value.choice(OnFail.class)).orElse(OnFail.REJECT);
    return rule.require("check")
        .flatMap(Setting::sql)
        .map(check -> new Rule(entry.name(), check, onFail));
  }

  static List<Reference> references(Section owner) {
    return owner.get("references").stream()
        .flatMap(list -> list.items().stream())
        .flatMap(item -> reference(item).stream())
        .toList();
  }

  private static Optional<Reference> reference(Setting item) {
    Section reference = item.section("columns", "to", "hold");
    Optional<String> parent = reference.require("to").flatMap(Setting::text);
    boolean hold = reference.get("hold").flatMap(Setting::flag).orElse(false);
    return reference
        .require("columns")
        .map(Setting::columns)
        .flatMap(
            columns ->
                parent.map(
                    to -> new Reference(reference.place("columns", "to"), columns, to, hold)));
  }
}
