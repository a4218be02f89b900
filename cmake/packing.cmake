# Read by CPack for each kind of package. The .deb depends on the system's libraries instead.
if(CPACK_GENERATOR STREQUAL TGZ)
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build} bitsieve bundled /)
endif()
