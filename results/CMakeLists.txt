find_library_package(libxml2 libxml-2.0)

set(generated ${PROJECT_BINARY_DIR}/generated)
file(GLOB policies CONFIGURE_DEPENDS policy/shipped/*.json)
file(GLOB templates CONFIGURE_DEPENDS policy/templates/*.jsonc)
embed_files(${generated}/policies.c embedded_policies ${policies})
embed_files(${generated}/templates.c embedded_templates ${templates})
embed_files(${generated}/styles.c embedded_styles ${CMAKE_CURRENT_SOURCE_DIR}/report/report.css)

host_library(results . PUBLIC controls PRIVATE PkgConfig::libxml2)
file(GLOB parts CONFIGURE_DEPENDS */*.c)
target_sources(results PRIVATE ${parts} ${generated}/policies.c ${generated}/templates.c
                               ${generated}/styles.c)
