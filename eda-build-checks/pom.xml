<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.eda</groupId>
    <artifactId>eda-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>eda-build-checks</artifactId>
  <description>Tests of the repository as a whole. Not published.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <!-- Every published module must be built before these tests, which read its classes and jar. -->
    <dependency>
      <groupId>dev.eda</groupId>
      <artifactId>eda-outbox-jpa</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.eda</groupId>
      <artifactId>eda-webhooks</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.eda</groupId>
      <artifactId>eda-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.eda</groupId>
      <artifactId>eda-kafka</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.eda</groupId>
      <artifactId>eda-rabbitmq</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.eda</groupId>
      <artifactId>eda-redis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.eda</groupId>
      <artifactId>eda-console</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- In a later phase, so that it runs only in builds that make the jars. -->
          <execution>
            <id>outside-project</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/*IT.java</include>
              </includes>
              <systemPropertyVariables>
                <build.maven>${maven.home}</build.maven>
                <build.repository>${settings.localRepository}</build.repository>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
