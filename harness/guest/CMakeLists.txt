find_library_package(libevent libevent_openssl libevent_extra libevent_core libssl)

guest_program(bridge bridge.c)
guest_program(bystander bystander.c)
file(GLOB observer CONFIGURE_DEPENDS observer/*.c observer/hands/*.c observer/sweep/*.c)
guest_program(observer ${observer})
target_link_libraries(observer PRIVATE guest_common static::libevent)
file(GLOB neighbour CONFIGURE_DEPENDS neighbour/*.c)
guest_program(neighbour ${neighbour})
target_link_libraries(neighbour PRIVATE guest_common)

ship_folder(scripts guest/scripts)
ship_folder(tables guest/tables)
