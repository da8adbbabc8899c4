find_library_package(libarchive libarchive)
find_library_package(libgit2 libgit2)

host_library(scan . PUBLIC results PRIVATE PkgConfig::libarchive PkgConfig::libgit2)
file(GLOB parts CONFIGURE_DEPENDS */*.c)
target_sources(scan PRIVATE ${parts})
ship_folder(fix/copy.sh fix/copy.sh)
