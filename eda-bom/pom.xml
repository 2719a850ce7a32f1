<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: importing this BOM must not change the application's Spring Boot version. -->
  <groupId>dev.eda</groupId>
  <artifactId>eda-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The versions of EDA's modules.</description>

  <properties>
    <!-- Lets "spotless:apply" run over the whole build. -->
    <spotless.skip>true</spotless.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-autoconfigure</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-test</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-outbox-jpa</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-webhooks</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-kafka</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-rabbitmq</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.eda</groupId>
        <artifactId>eda-console</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
