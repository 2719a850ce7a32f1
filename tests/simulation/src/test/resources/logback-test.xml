<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level [%thread] %msg%n%ex{3}</pattern>
    </encoder>
  </appender>
  <!-- A thousand seeds fail listeners and stores on purpose. -->
  <root level="${simulation.log:-OFF}">
    <appender-ref ref="console"/>
  </root>
</configuration>
