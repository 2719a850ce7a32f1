package dev.eda.build;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.eda.jdbc.SqlDialect;
import dev.eda.workers.Platform;
import java.sql.DatabaseMetaData;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of docs/architecture.md, over the main classes of every published module. */
class PackageRulesTest {

    private static final JavaClasses LIBRARY = new ClassFileImporter().importPaths(Checkout.libraryClasses());

    @Test
    void theApiImportsNothingBelowIt() {
        noClasses()
                .that()
                .resideInAPackage("dev.eda")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.eda.*..")
                .check(LIBRARY);
    }

    @ParameterizedTest
    @CsvSource({"publish, consume", "consume, publish", "deliver, consume"})
    void aStageDoesNotImportAnother(String stage, String other) {
        noClasses()
                .that()
                .resideInAPackage("dev.eda." + stage + "..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.eda." + other + "..")
                .check(LIBRARY);
    }

    @Test
    void modulesSeeTheKernelOnlyThroughTheirContext() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.eda.state..", "dev.eda.cqrs..", "dev.eda.webhooks..", "dev.eda.jpa..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("dev\\.eda\\.(consume\\..*|schedule\\..*|engine\\.(Engine|Providers|Consumers))")
                .check(LIBRARY);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(LIBRARY);
    }

    @Test
    void coreKnowsNeitherBootNorSql() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.springframework.boot..",
                        "org.springframework.jdbc..",
                        "java.sql..",
                        "javax.sql..",
                        "jakarta.persistence..")
                .check(new ClassFileImporter().importPath(Checkout.ROOT.resolve("eda-core/target/classes")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"eda-core", "eda-actuator", "eda-jdbc", "eda-kafka", "eda-rabbitmq", "eda-redis", "eda-nats"})
    void timeAndThreadsComeOnlyFromThePlatform(String module) {
        JavaClasses classes =
                new ClassFileImporter().importPath(Checkout.folderOf(module).resolve("target/classes"));
        noClasses()
                .that()
                .resideInAPackage("dev.eda.*..")
                .and()
                .doNotHaveSimpleName("SystemPlatform")
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Thread.class, "start")
                .orShould()
                .callMethod(Thread.class, "sleep", long.class)
                .orShould()
                .callMethod(LockSupport.class, "parkNanos", long.class)
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Executors.class)
                .check(classes);
        if (!module.equals("eda-core")) {
            noClasses()
                    .should()
                    .callMethod(Instant.class, "now")
                    .orShould()
                    .accessField(Platform.class, "SYSTEM")
                    .check(classes);
        }
    }

    @Test
    void onlyADialectKnowsWhichDatabaseItIs() {
        DescribedPredicate<JavaClass> inADialect = DescribedPredicate.describe(
                "are part of a dialect",
                type -> type.getName().matches("dev\\.eda\\.jdbc\\.dialect\\..*|.*Dialect(\\$.*)?"));
        noClasses()
                .that(DescribedPredicate.not(inADialect))
                .should()
                .callMethod(SqlDialect.class, "product")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(SqlDialect.Product.class)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("org.postgresql..", "org.mariadb..", "com.mysql..", "org.h2.jdbc..")
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching("dev\\.eda\\.jdbc\\.dialect\\.(?!Dialects$).*")
                .check(LIBRARY);
        noClasses()
                .that()
                .doNotHaveFullyQualifiedName("dev.eda.jdbc.Database")
                .should()
                .callMethod(DatabaseMetaData.class, "getDatabaseProductName")
                .check(LIBRARY);
    }

    @Test
    void theWebhookCoreKnowsNoWebStack() {
        noClasses()
                .that()
                .resideInAPackage("dev.eda.webhooks..")
                .and()
                .resideOutsideOfPackages("..web", "..autoconfigure")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("jakarta.servlet..", "reactor..", "org.springframework.boot..")
                .check(LIBRARY);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(LIBRARY.stream().map(JavaClass::getPackage).distinct())
                .isNotEmpty()
                .filteredOn(each -> !each.isAnnotatedWith(NullMarked.class))
                .extracting(JavaPackage::getName)
                .isEmpty();
    }
}
