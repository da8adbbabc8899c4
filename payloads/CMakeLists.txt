find_library_package(ssl libssl)

guest_program(runner runner.c)

add_library(payload_shared STATIC programs/client.c programs/shared.c programs/tool.c)
target_link_libraries(payload_shared PUBLIC static::ssl)
foreach(program escape files forger inventory lifecycle network signals)
  guest_program(${program} programs/${program}.c)
  target_link_libraries(${program} PRIVATE payload_shared)
endforeach()

ship_folder(manifests manifests)
ship_folder(checks checks)
ship_folder(templates templates)
ship_folder(brief.h include/brief.h)
