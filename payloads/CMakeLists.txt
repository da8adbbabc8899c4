guest_program(runner runner.c)

add_library(payload_shared STATIC programs/shared.c)
foreach(program escape files forger signals)
  guest_program(${program} programs/${program}.c)
  target_link_libraries(${program} PRIVATE payload_shared)
endforeach()

ship_folder(manifests manifests)
