/**
 * Which of a source's stored rows can stand for its records, so that those need not be decoded
 * again. A job that starts over, {@code verify} and a fresh query all ask {@code TrustDecision}.
 */
@NullMarked
package dev.refinery.job.trust;

import org.jspecify.annotations.NullMarked;
