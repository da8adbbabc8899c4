find_library_package(jansson jansson)
find_library_package(crypto libcrypto)
find_library_package(yaml yaml-0.1)
find_library_package(toml tomlplusplus)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/common/version.h
     CONTENT "#pragma once\n#define SANDSIEVE_VERSION \"@PROJECT_VERSION@\"\n")
file(GLOB schemas CONFIGURE_DEPENDS schemas/*.json)
embed_files(${PROJECT_BINARY_DIR}/generated/schemas.c embedded_schemas ${schemas})

file(GLOB releases CONFIGURE_DEPENDS releases/*.json)
embed_files(${PROJECT_BINARY_DIR}/generated/releases.c embedded_releases ${releases})

file(GLOB protocols CONFIGURE_DEPENDS protocols/*.json)
embed_files(${PROJECT_BINARY_DIR}/generated/protocols.c embedded_protocols ${protocols})

file(GLOB shell CONFIGURE_DEPENDS shell/*.sh)
embed_files(${PROJECT_BINARY_DIR}/generated/shell.c embedded_shell ${shell})

host_library(common support PUBLIC PkgConfig::jansson PkgConfig::crypto
             PRIVATE PkgConfig::yaml PkgConfig::toml)
file(GLOB parts CONFIGURE_DEPENDS catalogue/*.c formats/*.c model/*.c trees/*.c trees/*.cpp verifier/*.c)
target_sources(common PRIVATE ${parts} ${PROJECT_BINARY_DIR}/generated/schemas.c
                              ${PROJECT_BINARY_DIR}/generated/releases.c
                              ${PROJECT_BINARY_DIR}/generated/protocols.c
                              ${PROJECT_BINARY_DIR}/generated/shell.c)
# The codec reaches any struct's members by their offsets.
target_compile_options(common PRIVATE -fno-strict-aliasing)

# The part that the observer shares.
set(shared arena array buffer certificate clock crypto error file json positions template text)
list(TRANSFORM shared REPLACE ".+" "support/\\0.c")
add_library(guest_common STATIC ${shared} model/vocabulary.c verifier/canary.c verifier/decoys.c
                                verifier/ignored.c verifier/sites.c formats/codec_read.c formats/manifest.c
                                formats/message.c)
target_compile_options(guest_common PRIVATE -fno-strict-aliasing)
target_link_libraries(guest_common PUBLIC static::jansson static::crypto)
