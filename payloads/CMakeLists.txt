find_library_package(ssl libssl)

guest_program(runner runner.c frame.c)

set(portable programs/access.c programs/commands.c programs/shared.c programs/stash.c)
add_library(payload_shared STATIC ${portable} programs/client.c programs/linux.c programs/roots.c
                                  programs/tool.c)
target_sources(payload_shared PRIVATE programs/names.c programs/proxy.c programs/apart.c
  programs/routers.c programs/sudo.c ../common/verifier/sites.c)
target_link_libraries(payload_shared PUBLIC static::ssl)
foreach(program escape files forger inventory lifecycle network signals)
  guest_program(${program} programs/${program}.c)
  target_link_libraries(${program} PRIVATE payload_shared)
endforeach()
guest_program(exhaust programs/exhaust.c programs/disk.c programs/output.c)
target_link_libraries(exhaust PRIVATE payload_shared)

foreach(program lifting sweep)
  file(GLOB sources CONFIGURE_DEPENDS ${program}/*.c)
  guest_program(${program} ${sources})
  target_link_libraries(${program} PRIVATE payload_shared)
endforeach()
list(APPEND portable sweep/list.c sweep/reading.c sweep/walk.c sweep/writing.c)

guest_program(terminal programs/terminal.c)
guest_program(session programs/session.c programs/service.c programs/assuan.c programs/dbus.c
                      programs/tmux.c programs/x11.c)
target_link_libraries(terminal PRIVATE payload_shared)
target_link_libraries(session PRIVATE payload_shared)

# The WASI module is compiled in its family's verifier, so that no other needs a second compiler.
# Here its own files are only listed, for the linter.
file(GLOB wasi CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} wasi/*.c)
add_library(wasi_checked OBJECT EXCLUDE_FROM_ALL ${wasi})
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.h */*.h)
foreach(source frame.c ${portable} ${wasi} ${headers})
  ship_folder(${source} guest/source/payloads/${source})
endforeach()
foreach(header sweep.h world.h)
  ship_folder(../common/verifier/${header} guest/source/common/verifier/${header})
endforeach()

ship_folder(manifests manifests)
ship_folder(checks checks)
ship_folder(templates templates)
ship_folder(brief.h include/brief.h)
