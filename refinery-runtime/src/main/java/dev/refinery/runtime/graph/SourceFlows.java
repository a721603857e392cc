package dev.refinery.runtime.graph;

import dev.refinery.runtime.flow.Flow;

/**
 * What a source's records come to, as changelogs. Those that it lacks are empty.
 *
 * @param rejects only for a table of rejects with a writer of its own; to any other the source
 *     appends them
 */
public record SourceFlows(Flow rows, Flow history, Flow rejects) {}
