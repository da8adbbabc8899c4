# `cmake --install`, and the Debian package that `cpack` makes of the same files.
include(GNUInstallDirs)

# The program looks for share/sandsieve beside its bin/, so these two are not configurable.
install(TARGETS sandsieve DESTINATION bin)
# In the build tree the data folder is made of links into the source.
install(CODE "set(data [[${DATA_DIR}]])")
install(CODE [[
  cmake_policy(SET CMP0009 NEW)
  file(GLOB_RECURSE names FOLLOW_SYMLINKS RELATIVE "${data}" "${data}/*")
  foreach(name IN LISTS names)
    get_filename_component(folder "${name}" DIRECTORY)
    get_filename_component(source "${data}/${name}" REALPATH)
    # A strict umask in the checkout must not hide the data from other users.
    set(permissions OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
    execute_process(COMMAND test -x "${source}" RESULT_VARIABLE is_plain)
    if(NOT is_plain)
      list(APPEND permissions OWNER_EXECUTE GROUP_EXECUTE WORLD_EXECUTE)
    endif()
    file(INSTALL "${source}" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/sandsieve/${folder}"
         PERMISSIONS ${permissions})
  endforeach()
]])
install(DIRECTORY common/schemas/ results/schemas/ DESTINATION share/sandsieve/schemas)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}
        REGEX "/(publish[.]sh|cells[.]c|CMakeLists[.]txt)$" EXCLUDE)
install(FILES CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES cmake/completion.bash DESTINATION share/bash-completion/completions RENAME sandsieve)

set(manual ${PROJECT_BINARY_DIR}/sandsieve.1.gz)
add_custom_command(OUTPUT ${manual} DEPENDS sandsieve cmake/manual.sh VERBATIM
                   COMMAND sh ${PROJECT_SOURCE_DIR}/cmake/manual.sh $<TARGET_FILE:sandsieve> ${manual})
add_custom_target(manual ALL DEPENDS ${manual})
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The sandsieve project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "shows, with evidence, what gets through a sandbox")
set(CPACK_PACKAGE_DESCRIPTION "It plants canaries in a disposable virtual machine, runs harmless
payloads in a sandbox there, and judges from outside what reached them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
# The libraries are added by dpkg-shlibdeps.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, debian-archive-keyring, e2fsprogs, fakeroot, \
libvirt-daemon-driver-qemu, libvirt-daemon-common | libvirt-daemon, mmdebstrap, \
qemu-system-x86, qemu-utils, skopeo, uidmap")
# Only the agents and their sandboxes need it.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS npm)
include(CPack)
