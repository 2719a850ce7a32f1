package dev.eda.state.view;

import dev.eda.TenantNames;
import dev.eda.spi.Tenants;
import dev.eda.state.StateRepository;
import dev.eda.store.Pages;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The part of a repository that belongs to the calling thread's tenant, or to none.
 *
 * @param all the entities of all tenants, under {@linkplain TenantNames#prefixed prefixed} ids
 */
public record TenantRepository<T>(StateRepository<T> all, Tenants tenants) implements StateRepository<T> {

    /** It sorts after the ids of all tenants, and before any that has none. */
    private static final String AFTER_TENANTS = String.valueOf((char) (TenantNames.SEPARATOR + 1));

    private static final int PAGE = 64;

    /** Without a {@code TenantContext}, it is the repository itself. */
    public static <T> StateRepository<T> of(StateRepository<T> repository, Tenants tenants) {
        return tenants.isDeclared() ? new TenantRepository<>(unwrap(repository), tenants) : repository;
    }

    static <T> StateRepository<T> unwrap(StateRepository<T> repository) {
        return repository instanceof TenantRepository<T> part ? part.all() : repository;
    }

    @Override
    public String name() {
        return all.name();
    }

    @Override
    public Optional<T> get(String id) {
        return all.get(TenantNames.prefixed(tenants.entered(), id));
    }

    @Override
    public Optional<T> compute(String id, Function<@Nullable T, @Nullable T> change) {
        Assert.isTrue(id.compareTo(AFTER_TENANTS) > 0, "An id must not be empty, or begin with a control character");
        return all.compute(TenantNames.prefixed(tenants.entered(), id), change);
    }

    @Override
    public void clear() {
        stream().forEach(entity -> remove(entity.getKey()));
    }

    @Override
    public long size() {
        return stream().count();
    }

    @Override
    public List<Map.Entry<String, T>> page(@Nullable String after, int limit) {
        return page(tenants.entered(), after, limit);
    }

    private List<Map.Entry<String, T>> page(@Nullable String tenant, @Nullable String after, int limit) {
        String from = after == null || after.compareTo(AFTER_TENANTS) < 0 ? AFTER_TENANTS : after;
        return all.page(TenantNames.prefixed(tenant, from), limit).stream()
                .takeWhile(entity -> Objects.equals(TenantNames.tenantOfPrefixed(entity.getKey()), tenant))
                .map(entity -> Map.entry(TenantNames.withoutPrefix(entity.getKey()), entity.getValue()))
                .toList();
    }

    @Override
    public Stream<Map.Entry<String, T>> stream() {
        String tenant = tenants.entered();
        return Pages.flatten(page(tenant, null, PAGE), last -> page(tenant, last.getKey(), PAGE));
    }
}
