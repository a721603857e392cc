package dev.refinery.lake.commit;

import java.io.Serializable;
import java.util.List;

/**
 * The files of one checkpoint.
 *
 * @param first whether it opens its epoch, and so replaces what the tables held
 */
record PendingCommit(
    long checkpoint, boolean first, Report.Reached reached, List<Report.Written> files)
    implements Serializable {}
