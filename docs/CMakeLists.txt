# publish.sh finds this beside the program.
add_executable(published-cells cells.c)
target_link_libraries(published-cells PRIVATE results)
set_target_properties(published-cells PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
