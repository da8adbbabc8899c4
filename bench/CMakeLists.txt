# `./dev bench` builds this.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sandsieve-bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(sandsieve-bench PRIVATE plan testbed)
target_compile_definitions(sandsieve-bench PRIVATE "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
  "DATA_DIR=\"${DATA_DIR}\"" "PROGRAM=\"${PROJECT_BINARY_DIR}/sandsieve\"")
set_target_properties(sandsieve-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
