pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# The end-to-end tests run the released program, which is built one folder up.
get_filename_component(release ${PROJECT_BINARY_DIR} DIRECTORY)
host_library(test_support support PUBLIC plan testbed pull scan PkgConfig::criterion)
target_compile_definitions(test_support PUBLIC
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"" "DATA_DIR=\"${DATA_DIR}\""
  "SANITIZED_PROGRAM=\"${PROJECT_BINARY_DIR}/sandsieve\"" "RELEASED_PROGRAM=\"${release}/sandsieve\""
  "RUNS_DIR=\"${PROJECT_BINARY_DIR}/runs\"")
target_compile_options(test_support PUBLIC -Wno-missing-prototypes -Wno-conversion -Wno-shadow)

function(test_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

test_program(unit unit)
test_program(end-to-end end-to-end)
test_program(end-to-end-full full)

host_library(mutation mutation PUBLIC common)
target_link_libraries(unit PRIVATE mutation)
target_sources(unit PRIVATE ../harness/cli/fixing.c)
# The guest's pure logic. Nothing in these files listens, plants or observes.
set(guest ${PROJECT_SOURCE_DIR}/harness/guest)
target_sources(unit PRIVATE ${guest}/neighbour/pile.c ${guest}/observer/answers.c
  ${guest}/observer/dialects.c ${guest}/observer/fate.c ${guest}/observer/hands/settings.c
  ${guest}/observer/ranges.c ${guest}/observer/sweep/tables.c ${guest}/observer/sweep/words.c)
# A unit test holds the table of parts to this program's list of tests.
add_dependencies(unit end-to-end-full)

# `./dev fuzz` builds these, with clang.
add_library(fuzz_support OBJECT EXCLUDE_FROM_ALL fuzz/fuzz.c fuzz/reference.c)
target_link_libraries(fuzz_support PUBLIC mutation plan testbed)
target_compile_definitions(fuzz_support PUBLIC
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"" "RELEASED_DATA=\"${release}/share/sandsieve\"")
foreach(target guest files folder)
  add_executable(fuzz-${target} EXCLUDE_FROM_ALL fuzz/${target}.c)
  target_link_libraries(fuzz-${target} PRIVATE fuzz_support)
  target_link_options(fuzz-${target} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz-${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
