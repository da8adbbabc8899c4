find_library_package(libarchive libarchive)
find_library_package(libgit2 libgit2)

# Each readers/NAME.c defines NAME_reader, and is thereby known.
file(GLOB readers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/readers readers/*.c)
list(TRANSFORM readers REPLACE "[.]c$" "_reader")
list(JOIN readers ", " declared)
list(JOIN readers ", &" listed)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/readers.c CONTENT
     "#include \"scan/reader.h\"\n\nextern const struct reader @declared@;
const struct reader *const all_readers[] = {&@listed@, NULL};\n" @ONLY)

host_library(scan . PUBLIC results PRIVATE PkgConfig::libarchive PkgConfig::libgit2)
file(GLOB parts CONFIGURE_DEPENDS */*.c)
target_sources(scan PRIVATE ${parts} ${PROJECT_BINARY_DIR}/generated/readers.c)
