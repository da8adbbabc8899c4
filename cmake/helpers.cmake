# The program finds its data in share/sandsieve beside itself.
set(DATA_DIR ${PROJECT_BINARY_DIR}/share/sandsieve)

# Makes a folder of the source tree appear in the data folder.
function(ship_folder source target)
  get_filename_component(parent ${DATA_DIR}/${target} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${DATA_DIR}/${target} SYMBOLIC)
endfunction()

# Finds a system library as PkgConfig::NAME, or for static linking as static::NAME.
function(find_library_package name)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET GLOBAL ${ARGN})
  add_library(static::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(static::${name} INTERFACE ${${name}_STATIC_LDFLAGS})
endfunction()

# A library of every C file in FOLDER, for the host.
function(host_library name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} ${ARGN})
  if(SANDSIEVE_TESTS)
    target_compile_options(${name} PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${name} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# A static program for the verifier.
function(guest_program name)
  add_executable(${name} ${ARGN})
  target_link_options(${name} PRIVATE -static -s -Wl,--gc-sections -Wl,--build-id=none)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${DATA_DIR}/guest/bin)
endfunction()

# Writes a C file that defines `const struct embedded_file SYMBOL[]` with the text of each file,
# under its name up to the first dot.
function(embed_files output symbol)
  set(code "#include \"common/support/embedded.h\"\n\nconst struct embedded_file ${symbol}[] = {\n")
  foreach(path IN LISTS ARGN)
    get_filename_component(name ${path} NAME_WE)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND code "    {\"${name}\", \"${bytes}\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "${code}    {0, 0},\n};\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()
