package dev.eda.samples.billing;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.intercept.AuthorizationFilter;

/** Each business signs in under its own name, which is then the request's tenant. */
@Configuration(proxyBeanMethods = false)
class Security {

    @Bean
    UserDetailsService businesses(BillingProperties properties) {
        return new InMemoryUserDetailsManager(properties.tenants().entrySet().stream()
                .map(business -> User.withUsername(business.getKey())
                        .password(business.getValue().password())
                        .build())
                .toList());
    }

    /** Webhooks prove who sent them by their signature. The rest takes only JSON and has no session, so it needs no CSRF token. */
    @Bean
    SecurityFilterChain requests(HttpSecurity http, CurrentTenant tenant) {
        Filter enterTenant = (request, response, chain) -> {
            Principal user = ((HttpServletRequest) request).getUserPrincipal();
            try (CurrentTenant.Entered entered = user == null ? null : tenant.enter(user.getName())) {
                chain.doFilter(request, response);
            }
        };
        return http.authorizeHttpRequests(paths -> paths.requestMatchers("/webhooks/*")
                        .permitAll()
                        .anyRequest()
                        .authenticated())
                .httpBasic(Customizer.withDefaults())
                .sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                .csrf(AbstractHttpConfigurer::disable)
                .addFilterAfter(enterTenant, AuthorizationFilter.class)
                .build();
    }
}
