pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# The end-to-end tests run the released program, which is built one folder up.
get_filename_component(release ${PROJECT_BINARY_DIR} DIRECTORY)
host_library(test_support support PUBLIC plan PkgConfig::criterion)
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
