/** Destinations of the type {@code files}: exports, in a folder or on S3. */
@NullMarked
package dev.refinery.consumers.files;

import org.jspecify.annotations.NullMarked;
