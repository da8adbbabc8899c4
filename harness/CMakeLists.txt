find_library_package(libvirt libvirt libxml-2.0)
find_library_package(libssh libssh)
find_library_package(libarchive libarchive)
find_library_package(libseccomp libseccomp)

host_library(vm vm PUBLIC common PRIVATE PkgConfig::libvirt Threads::Threads)
host_library(link link PUBLIC common PRIVATE PkgConfig::libssh)
host_library(image image PUBLIC link PRIVATE PkgConfig::libarchive)
host_library(trial trial PUBLIC vm link)
host_library(plan plan PUBLIC trial image results PRIVATE PkgConfig::libseccomp)
ship_folder(image/recipes recipes)
ship_folder(starters starters)

file(GLOB cli CONFIGURE_DEPENDS cli/*.c)
add_executable(sandsieve ${cli})
target_link_libraries(sandsieve PRIVATE plan)
set_target_properties(sandsieve PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(guest)
