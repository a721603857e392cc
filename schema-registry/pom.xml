<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.refinery</groupId>
    <artifactId>refinery</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>schema-registry</artifactId>
  <description>Schemas: inference, evolution, record decoding and the registry client</description>

  <dependencies>
    <dependency>
      <groupId>dev.refinery</groupId>
      <artifactId>refinery-model</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-common</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.avro</groupId>
      <artifactId>avro</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <!-- Confluent's client, unpacked below, logs through it. -->
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!--
          Confluent's client is not on Maven Central, but Flink's relocated build of it is. That jar also has
          copies of Guava, zstd and others under their own names, so only the relocated classes are taken.
        -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>confluent-client</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.flink</groupId>
                  <artifactId>flink-sql-avro-confluent-registry</artifactId>
                  <version>2.1.0</version>
                </artifactItem>
              </artifactItems>
              <includes>org/apache/flink/avro/**,META-INF/services/*.confluent.*,META-INF/LICENSE,META-INF/NOTICE</includes>
              <excludes>**/commons/compress/**,**/kafka/clients/*/**,**/kafka/common/message/**,**/kafka/common/requests/**</excludes>
              <outputDirectory>${project.build.outputDirectory}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <configuration>
          <rules>
            <bannedDependencies>
              <includes>
                <include>dev.refinery:refinery-model</include>
              </includes>
            </bannedDependencies>
          </rules>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
