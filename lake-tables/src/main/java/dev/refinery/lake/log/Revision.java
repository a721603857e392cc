package dev.refinery.lake.log;

import dev.refinery.lake.TableName;
import java.io.Serializable;
import java.util.Set;

/**
 * What a new epoch takes over from the one before it.
 *
 * @param from that epoch
 * @param batch of its last commit, which the state must be of exactly: new tables are seeded from
 *     it
 * @param kept the tables whose writers go on with their state
 * @param reshaped those of them that the first commit gives more columns, or other properties
 * @param keepsDate whether CURRENT_DATE goes on too
 */
public record Revision(
    String from, String batch, Set<TableName> kept, Set<TableName> reshaped, boolean keepsDate)
    implements Serializable {}
