package dev.baleen;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.baleen");

  @ParameterizedTest
  @CsvSource({
    "model, '', ''",
    "merge, model, ''",
    "pipeline, model, org.snakeyaml net.sf.jsqlparser",
    "database, model, org.postgresql com.fasterxml",
    "source, model pipeline database, org.apache io.debezium com.fasterxml org.slf4j",
    "target, model pipeline database, ''",
    "audit, model pipeline database target, org.dhatim com.fasterxml",
    "job, model merge pipeline database source target audit, org.apache.flink org.slf4j",
  })
  void packageUsesOnlyWhatItMay(String name, String own, String libraries) {
    String[] allowed =
        Stream.concat(
                words(name + " " + own).map(other -> "dev.baleen." + other),
                words("java org.jspecify " + libraries))
            .map(prefix -> prefix + "..")
            .toArray(String[]::new);
    classes()
        .that()
        .resideInAPackage("dev.baleen." + name + "..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(allowed)
        .check(MAIN);
  }

  private static Stream<String> words(String text) {
    return Pattern.compile(" ").splitAsStream(text).filter(word -> !word.isEmpty());
  }

  @Test
  void mergeRulesArePure() {
    noClasses()
        .that()
        .resideInAPackage("dev.baleen.merge..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "java.io..", "java.nio.file..", "java.net..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(System.class, java.time.Clock.class)
        .orShould()
        .callMethodWhere(target(name("now")))
        .check(MAIN);
  }

  @Test
  void onlyItsOwnSourceKnowsADialect() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.baleen.database..", "dev.baleen.source.postgres..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.baleen.database.postgres..", "org.postgresql..")
        .check(MAIN);
  }

  @Test
  void onlyItsOwnSourceKnowsMySqlAndNothingLinksToItsDriver() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.baleen.database..", "dev.baleen.source.mysql..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.baleen.database.mysql..")
        .check(MAIN);
    noClasses().should().dependOnClassesThat().resideInAPackage("com.mysql..").check(MAIN);
  }
}
