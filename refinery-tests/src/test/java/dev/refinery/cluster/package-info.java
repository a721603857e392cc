/** Projects in production: real Flink clusters, SASL, REST catalogs and S3. */
@NullMarked
package dev.refinery.cluster;

import org.jspecify.annotations.NullMarked;
