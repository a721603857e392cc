package dev.refinery.runtime.job;

import dev.refinery.lake.Lake;
import dev.refinery.model.Housekeeping;
import java.time.InstantSource;

/**
 * Where and as whom a job runs.
 *
 * @param owner the name under which this process has claimed the job's log
 * @param follow whether the job goes on once it has caught up
 * @param checkpoints the folder of this job's checkpoints
 * @param clock gives CURRENT_DATE, and travels with the job
 */
public record JobSite(
    Lake lake,
    String owner,
    String checkpoints,
    int parallelism,
    boolean follow,
    Housekeeping housekeeping,
    InstantSource clock) {}
