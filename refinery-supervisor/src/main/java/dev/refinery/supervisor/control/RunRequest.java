package dev.refinery.supervisor.control;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.refinery.lake.TableName;
import java.util.Set;

/**
 * What concerns only the next commit of phase 1.
 *
 * @param rebuild the sources to derive again from the raw layer
 * @param tables the derived tables and views that take in their inputs' newer fields
 */
public record RunRequest(
    boolean acceptGaps,
    Set<String> rebuild,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Set<TableName> tables) {

  /** Without tables, a request is stored as release 0.1.0 reads and writes it. */
  public RunRequest {
    tables = requireNonNullElse(tables, Set.of());
  }

  public static final RunRequest NONE = new RunRequest(false, Set.of(), Set.of());
}
