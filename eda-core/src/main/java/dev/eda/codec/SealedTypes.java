package dev.eda.codec;

import java.util.Arrays;
import java.util.stream.Stream;

/** Finds the members of sealed types. */
final class SealedTypes {

    private SealedTypes() {}

    /** The type itself unless it is sealed, and otherwise all that it permits, at any depth. */
    static Stream<Class<?>> membersOf(Class<?> type) {
        return type.isSealed() && !type.isEnum()
                ? Arrays.stream(type.getPermittedSubclasses()).flatMap(SealedTypes::membersOf)
                : Stream.of(type);
    }

    /** Whether a sealed type above it has another member with the same simple name. */
    static boolean hasNamesake(Class<?> member) {
        return sealedAbove(member)
                .flatMap(SealedTypes::membersOf)
                .anyMatch(other -> other != member && other.getSimpleName().equals(member.getSimpleName()));
    }

    private static Stream<Class<?>> sealedAbove(Class<?> type) {
        return Stream.<Class<?>>concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                .filter(Class::isSealed)
                .flatMap(parent -> Stream.concat(Stream.of(parent), sealedAbove(parent)));
    }
}
