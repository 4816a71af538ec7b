# What find_package(cinn_ir) reads, and the Debian package.
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cinn_ir)
install(EXPORT cinn_ir_targets NAMESPACE cinn_ir:: DESTINATION ${config_folder})
configure_package_config_file(cmake/cinn_ir-config.cmake.in cinn_ir-config.cmake
                              INSTALL_DESTINATION ${config_folder})
write_basic_package_version_file(cinn_ir-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cinn_ir-config.cmake third_party/isl.cmake
              ${PROJECT_BINARY_DIR}/cinn_ir-config-version.cmake DESTINATION ${config_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME cinn-ir)
  set(CPACK_PACKAGE_CONTACT "The cinn-ir project" CACHE STRING "The package's maintainer")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev, libfmt-dev, libgoogle-glog-dev, libisl-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libgtest-dev, libgmock-dev")
  include(CPack)
endif()
