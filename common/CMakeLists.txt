find_library_package(jansson jansson)
find_library_package(crypto libcrypto)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/common/version.h
     CONTENT "#pragma once\n#define SANDSIEVE_VERSION \"@PROJECT_VERSION@\"\n")
file(GLOB schemas CONFIGURE_DEPENDS schemas/*.json)
embed_files(${PROJECT_BINARY_DIR}/generated/schemas.c embedded_schemas ${schemas})

file(GLOB releases CONFIGURE_DEPENDS releases/*.json)
embed_files(${PROJECT_BINARY_DIR}/generated/releases.c embedded_releases ${releases})

host_library(common . PUBLIC PkgConfig::jansson PkgConfig::crypto)
target_sources(common PRIVATE ${PROJECT_BINARY_DIR}/generated/schemas.c
                              ${PROJECT_BINARY_DIR}/generated/releases.c)

# The part that the verifier's agent shares.
add_library(guest_common STATIC buffer.c certificate.c clock.c crypto.c decoys.c error.c file.c
                                json.c template.c text.c)
target_link_libraries(guest_common PUBLIC static::jansson static::crypto)
