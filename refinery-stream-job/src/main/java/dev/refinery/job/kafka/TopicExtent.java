package dev.refinery.job.kafka;

import dev.refinery.lake.Offsets;
import java.util.List;

/**
 * What a source's topic holds, next to what has been read of it.
 *
 * @param start where reading goes on, in every partition, if the gaps are accepted
 * @param end the end of the committed transactions
 */
public record TopicExtent(Offsets start, Offsets end, List<Gap> gaps) {}
