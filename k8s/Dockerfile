# The build's context is the folder that has refinery-job.jar:
#   in a checkout, after mvn package:  docker build -f k8s/Dockerfile -t refinery:0.1 refinery-dist/target
#   in the unpacked archive:           docker build -f k8s/Dockerfile -t refinery:0.1 .
FROM flink:2.1.1-java17

# Checkpoints and the JobManager's recovery data go to S3. The Prometheus reporter is a plugin already.
RUN mkdir "$FLINK_HOME/plugins/s3-fs-hadoop" \
    && cp "$FLINK_HOME"/opt/flink-s3-fs-hadoop-*.jar "$FLINK_HOME/plugins/s3-fs-hadoop/" \
    && ls "$FLINK_HOME"/plugins/metrics-prometheus/flink-metrics-prometheus-*.jar \
    && mkdir -p /opt/refinery/project

COPY --chown=9999:9999 refinery-job.jar /opt/refinery/refinery-job.jar

# The image's user flink, by number so that Kubernetes can tell that it is not root.
USER 9999:9999
